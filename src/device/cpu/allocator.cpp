#include "device/cpu/allocator.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "device/host_limits.hpp"
#include "device/out_of_memory.hpp"

namespace larmor {
namespace {

constexpr std::int64_t buffer_alignment = 256;
constexpr std::int64_t smallest_mapped_buffer = 64 << 10;
constexpr std::int64_t huge_page_bytes = 2 << 20;

// 4 KiB + 256: sixteen successive buffers spread evenly over the sets of both L1 and L2.
constexpr std::int64_t skew_step = 17 * buffer_alignment;
constexpr std::int64_t skew_period = 64 << 10;

Buffer heap_buffer(std::int64_t bytes) {
    const auto size = static_cast<std::size_t>(std::max<std::int64_t>(bytes, 1));
    void* memory = nullptr;
    if (posix_memalign(&memory, buffer_alignment, size) != 0) return nullptr;
    return {static_cast<std::byte*>(memory), [](std::byte* start) { std::free(start); }};
}

// The mapping starts on a huge page and is trimmed at its end, so its tail stays on small pages.
Buffer mapped_buffer(std::int64_t bytes, std::int64_t skew) {
    const auto length = static_cast<std::size_t>(round_up(skew + bytes, sysconf(_SC_PAGESIZE)));
    constexpr auto slack = static_cast<std::size_t>(huge_page_bytes);
    void* const mapped =
        mmap(nullptr, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;

    const std::size_t lead = (slack - reinterpret_cast<std::uintptr_t>(mapped) % slack) % slack;
    std::byte* const start = static_cast<std::byte*>(mapped) + lead;
    if (lead > 0) munmap(mapped, lead);
    munmap(start + length, slack - lead);
    madvise(start, length, MADV_HUGEPAGE);
    return {start + skew, [start, length](std::byte*) { munmap(start, length); }};
}

}  // namespace

Buffer CpuAllocator::allocate(std::int64_t bytes) {
    const bool large = bytes >= smallest_mapped_buffer;
    Buffer buffer = large ? mapped_buffer(bytes, next_skew_) : heap_buffer(bytes);
    if (!buffer) throw out_of_memory("memory", bytes, available_memory());
    if (large) next_skew_ = (next_skew_ + skew_step) % skew_period;
    return buffer;
}

}  // namespace larmor
