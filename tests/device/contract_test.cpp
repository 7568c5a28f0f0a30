// What device.hpp promises, on every device.

#include <future>

#include "platform.hpp"

namespace larmor {
namespace {

using testing::Each;
using testing::ElementsAre;

// One cell a block, on a grid that is 5 wide and 3 deep.
std::string cell_kernels(const Device& device) {
    const std::string opening = device.target().backend == acc::Backend::cuda ? R"(
extern "C" __global__ void update(const Arguments a) {
    const int x = blockIdx.x, y = blockIdx.y, z = blockIdx.z;)"
                                                                              : R"(
extern "C" void update(const Arguments* arguments, int x, int y, int z) {
    const Arguments a = *arguments;)";
    return opening + R"(
    const int i = x + 5 * (y + 3 * z);
    if (a.mode == 0) a.out[i] += x + 10 * y + 100 * z;
    if (a.mode == 1) a.out[i] = a.in[i] + a.value;
    if (a.mode == 2) a.out[i] = a.in[0] * a.in[0] - a.value;
    if (a.mode == 3) a.out[i] = static_cast<float>(a.in[0]) / static_cast<float>(a.value);
})";
}

class DeviceContract : public OnPlatform {
protected:
    static constexpr acc::LaunchShape row{.blocks = {5, 1, 1}};
    enum Mode { add_position, add_value, square_minus_value, divide_floats };

    std::unique_ptr<Function> update() { return rig->load(cell_kernels(rig->device()), "update"); }
};

TEST_P(DeviceContract, BuffersAreAlignedAndSurviveARoundTrip) {
    for (const std::int64_t count : {1, 33, 8192, 300001}) {
        const std::vector<double> values = ramp(count);
        const Buffer first = rig->upload(values);
        const Buffer second = rig->array(count);
        rig->stream().copy(second.get(), first.get(), 8 * count);
        EXPECT_TRUE(rig->download(second, count) == values);
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(second.get()) % 256, 0);
        const Buffer host = rig->device().allocate(count, Memory::host);
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(host.get()) % 256, 0);
    }
}

TEST_P(DeviceContract, ZeroesAndCopiesOnlyTheRangeGiven) {
    const Buffer buffer = rig->upload({1, 2, 3, 4, 5});
    rig->stream().zero(buffer.get() + 8, 16);
    rig->stream().copy(buffer.get() + 32, buffer.get(), 8);
    EXPECT_THAT(rig->download(buffer, 5), ElementsAre(1, 0, 0, 4, 1));
}

TEST_P(DeviceContract, EmptyWorkDoesNothing) {
    const auto function = update();
    const Buffer none = rig->array(0);
    const Buffer buffer = rig->upload({7});
    rig->stream().zero(buffer.get(), 0);
    rig->stream().copy(buffer.get(), none.get(), 0);
    rig->launch(*function, {.blocks = {4, 0, 1}}, {buffer.get(), buffer.get(), 1, add_value});
    EXPECT_THAT(rig->download(buffer, 1), ElementsAre(7));
}

TEST_P(DeviceContract, EveryBlockRunsOnce) {
    const auto function = update();
    const Buffer cells = rig->upload(std::vector<double>(60, 0));
    rig->launch(*function, {.blocks = {5, 3, 4}}, {.out = cells.get(), .mode = add_position});
    std::vector<double> expected;
    for (int row_number = 0; row_number < 12; ++row_number) {
        const int start = 10 * (row_number % 3) + 100 * (row_number / 3);
        for (const double value : ramp(5, start)) expected.push_back(value);
    }
    EXPECT_EQ(rig->download(cells, 60), expected);
}

TEST_P(DeviceContract, ArgumentsAreCopiedAtTheLaunch) {
    const auto function = update();
    const Buffer cells = rig->upload(ramp(5));
    TestArguments arguments{cells.get(), cells.get(), 0, add_value};
    for (const double value : {1, 10, 100}) {
        arguments.value = value;
        rig->launch(*function, row, arguments);
    }
    arguments = {};
    EXPECT_EQ(rig->download(cells, 5), ramp(5, 111));
}

TEST_P(DeviceContract, ArithmeticIsNeitherContractedNorFlushed) {
    const auto function = update();
    const Buffer out = rig->array(1);

    // (1 + 2^-30)^2 rounds to 1 + 2^-29. A fused multiply-add would keep the last 2^-60.
    const Buffer near_one = rig->upload({1 + 0x1p-30});
    rig->launch(*function, {}, {out.get(), near_one.get(), 1 + 0x1p-29, square_minus_value});
    EXPECT_THAT(rig->download(out, 1), ElementsAre(0));

    const Buffer tiny = rig->upload({0x3p-140});
    rig->launch(*function, {}, {out.get(), tiny.get(), 3, divide_floats});
    EXPECT_THAT(rig->download(out, 1), ElementsAre(0x1p-140));
}

TEST_P(DeviceContract, AnEventOrdersTwoStreamsEachTimeItIsRecorded) {
    const auto function = update();
    const auto other = rig->device().create_stream(Priority::high);
    const auto event = rig->device().create_event();
    const Buffer ping = rig->upload(ramp(5));
    const Buffer pong = rig->array(5);
    for (int round = 0; round < 10; ++round) {
        rig->launch(*function, row, {pong.get(), ping.get(), 1, add_value});
        rig->stream().record(*event);
        other->wait(*event);
        other->copy(ping.get(), pong.get(), 40);
        other->record(*event);
        rig->stream().wait(*event);
    }
    EXPECT_EQ(rig->download(ping, 5), ramp(5, 10));
}

TEST_P(DeviceContract, TheHostSeesWorkOnceItsEventIsDone) {
    const auto event = rig->device().create_event();
    EXPECT_TRUE(event->done());
    const Buffer values = rig->upload({3, 4});
    const Buffer host = rig->device().allocate(16, Memory::host);
    const auto* seen = reinterpret_cast<const double*>(host.get());

    rig->stream().copy(host.get(), values.get(), 8);
    rig->stream().record(*event);
    while (!event->done()) {
    }
    EXPECT_EQ(seen[0], 3);

    rig->stream().copy(host.get() + 8, values.get() + 8, 8);
    rig->stream().record(*event);
    event->synchronize();
    EXPECT_EQ(seen[1], 4);
}

TEST_P(DeviceContract, QueuedWorkOutlivesItsFunctionAndItsInput) {
    const Buffer out = rig->array(5);
    Buffer in = rig->upload(ramp(5));
    rig->launch(*update(), row, {out.get(), in.get(), 2, add_value});
    rig->stream().copy(out.get(), in.get(), 8);
    in.reset();
    EXPECT_THAT(rig->download(out, 5), ElementsAre(0, 3, 4, 5, 6));
}

TEST_P(DeviceContract, WorksFromAnotherThread) {
    const auto round_trip = [&] { return rig->download(rig->upload({2, 2}), 2); };
    EXPECT_THAT(std::async(std::launch::async, round_trip).get(), Each(2));
}

TEST_P(DeviceContract, FailuresNameTheirCause) {
    Device& device = rig->device();
    EXPECT_GT(device.free_bytes(), 0);
    EXPECT_THAT([&] { device.allocate(std::int64_t{1} << 50, Memory::device); },
                fails_with("1073741824.0 MiB more are needed"));
    EXPECT_THAT([&] { device.compile("int value = misspelt;"); }, fails_with("misspelt"));
    EXPECT_THAT([&] { rig->load(cell_kernels(device), "absent"); }, fails_with("'absent'"));
    EXPECT_THAT(rig->download(rig->upload({1}), 1), ElementsAre(1));
}

INSTANTIATE_TEST_SUITE_P(Host, DeviceContract, testing::Values(Platform{"Cpu", DeviceKind::cpu}),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Cuda, DeviceContract, testing::ValuesIn(cuda_platforms()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace larmor
