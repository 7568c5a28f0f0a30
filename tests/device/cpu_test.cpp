#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "device/host_limits.hpp"
#include "rig.hpp"
#include "support/scoped_env.hpp"
#include "support/temp_folder.hpp"

namespace larmor {
namespace {

constexpr const char* cpu_kernels = R"(
extern "C" void count(const Arguments* a, int x, int, int) { a->out[x] += 1; }
extern "C" void number(const Arguments* a, int x, int y, int z) {
    a->out[1 + x + 2 * (y + 2 * z)] = a->out[0]++;
}
// Each block waits for its partner to start, so a pair needs two threads.
extern "C" void pair(const Arguments* a, int x, int, int) {
    volatile double* const started = a->out;
    started[x] = 1;
    while (started[x ^ 1] == 0) {}
})";

TEST(CpuDevice, OneThreadRunsBlocksWithXFastestAndProgressBetween) {
    Rig rig(DeviceKind::cpu, 1);
    const Buffer order = rig.upload(std::vector<double>(9, 0));
    std::vector<double> done_at_progress;
    rig.device().set_progress([&] { done_at_progress.push_back(rig.download(order, 1)[0]); });
    rig.launch(*rig.load(cpu_kernels, "number"), {.blocks = {2, 2, 2}}, {order.get()});
    EXPECT_THAT(rig.download(order, 9), testing::ElementsAre(8, 0, 1, 2, 3, 4, 5, 6, 7));
    EXPECT_EQ(done_at_progress, ramp(7, 1));
}

TEST(CpuDevice, ProgressRunsOnTheLaunchingThreadAndMayLaunch) {
    Rig rig(DeviceKind::cpu, 2);
    const auto count = rig.load(cpu_kernels, "count");
    const Buffer started = rig.upload(std::vector<double>(2, 0));
    const Buffer counts = rig.upload(std::vector<double>(3, 0));
    std::vector<std::thread::id> callers;
    rig.device().set_progress([&] {
        callers.push_back(std::this_thread::get_id());
        rig.launch(*count, {.blocks = {3, 1, 1}}, {counts.get()});
    });
    rig.launch(*rig.load(cpu_kernels, "pair"), {.blocks = {2, 1, 1}}, {started.get()});
    EXPECT_THAT(callers, testing::ElementsAre(std::this_thread::get_id()));
    EXPECT_THAT(rig.download(counts, 3), testing::Each(1));
}

TEST(CpuDevice, AnErrorInProgressLeavesTheLaunch) {
    Rig rig(DeviceKind::cpu, 2);
    const auto pair = rig.load(cpu_kernels, "pair");
    rig.device().set_progress([] { throw std::runtime_error("the network is down"); });
    for (int attempt = 0; attempt < 2; ++attempt) {
        const Buffer started = rig.upload({0, 0});
        EXPECT_THAT(
            [&] {
                rig.launch(*pair, {.blocks = {2, 1, 1}}, {started.get()});
            },
            fails_with("the network is down"));
    }
}

TEST(CpuDevice, LargeBuffersAreUntouchedAndFallInDifferentCacheSets) {
    Rig rig(DeviceKind::cpu);
    std::vector<Buffer> fields;
    std::set<std::uintptr_t> offsets;
    for (int field = 0; field < 16; ++field) {
        std::byte* const start = fields.emplace_back(rig.array(1 << 20)).get();
        const auto address = reinterpret_cast<std::uintptr_t>(start);
        offsets.insert(address % 4096);
        unsigned char resident = 1;
        ASSERT_EQ(mincore(start - address % getpagesize(), 1, &resident), 0);
        EXPECT_EQ(resident, 0);
    }
    EXPECT_EQ(offsets.size(), 16);
}

TEST(CpuDevice, NeedsACompilerOnlyToCompile) {
    const ScopedEnv compiler("LARMOR_CXX", "/no/such/compiler");
    Rig rig(DeviceKind::cpu, 3);
    EXPECT_THAT(rig.device().description(), testing::EndsWith(", 3 threads"));
    EXPECT_THAT([&] { rig.device().compile(""); }, fails_with("no C++ compiler"));
}

TEST(Limits, TheTightestUnifiedControlGroupBinds) {
    const TempFolder root;
    root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
    EXPECT_EQ(available_memory(root.path()), 8000 * 1024);
    EXPECT_EQ(cpu_quota(root.path()), std::nullopt);

    root.write("proc/self/cgroup", "0::/job/step\n");
    root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
    root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    root.write("sys/fs/cgroup/job/memory.max", "5000\n");
    root.write("sys/fs/cgroup/job/memory.current", "3000\n");
    root.write("sys/fs/cgroup/job/memory.stat", "anon 2300\ninactive_file 500\nactive_file 200\n");
    root.write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    EXPECT_EQ(available_memory(root.path()), 5000 - 2300);
    EXPECT_EQ(cpu_quota(root.path()), 3);
}

TEST(Limits, SoDoesOneOfTheFirstVersion) {
    const TempFolder root;
    root.write("proc/self/cgroup", "4:memory:/job\n3:cpu,cpuacct:/job\n0::/\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
    root.write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "1500\n");
    root.write("sys/fs/cgroup/memory/job/memory.stat", "total_inactive_file 500\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(available_memory(root.path()), 4000);
    EXPECT_EQ(cpu_quota(root.path()), 2);
}

TEST(Limits, SoDoesTheAddressSpace) {
    rlimit before{};
    getrlimit(RLIMIT_AS, &before);
    if (before.rlim_cur != RLIM_INFINITY) GTEST_SKIP() << "the address space is limited already";
    const TempFolder root;
    root.write("proc/meminfo", "MemAvailable: 8000 kB\n");
    root.write("proc/self/status",
               "VmSize: " + std::to_string((std::int64_t{1} << 40) - 3) + " kB");
    const rlimit lowered{rlim_t{1} << 50, before.rlim_max};
    setrlimit(RLIMIT_AS, &lowered);
    const std::int64_t available = available_memory(root.path());
    setrlimit(RLIMIT_AS, &before);
    EXPECT_EQ(available, 3 * 1024);
}

}  // namespace
}  // namespace larmor
