// The driver's functions for memory.

#include <cstring>

#include "doubles/driver/exports.hpp"
#include "doubles/library_work.hpp"

namespace larmor::cuda {
namespace {

using doubles::Side;

std::byte* pointer_to(Address address) {
    return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::size_t free_device_bytes(const Machine& machine) {
    return std::max<std::int64_t>(0, machine.settings.memory_bytes - machine.memory.device_bytes());
}

std::byte* allocate_within(Machine& machine, std::size_t bytes, Side side, std::size_t limit) {
    require(bytes > 0, Code::invalid_value, "an allocation can't be empty");
    require(bytes <= limit, Code::out_of_memory, "out of memory");
    return machine.memory.allocate(static_cast<std::int64_t>(bytes), side);
}

Result wait_and_free(const void* start, Side side) {
    return context_call([=](Machine& machine) {
        machine.queue.finish_all();
        machine.memory.free(static_cast<const std::byte*>(start), side);
    });
}

bool is_allocated(const Machine& machine, Address start, std::size_t bytes, Side side) {
    return machine.memory.holds(pointer_to(start), static_cast<std::int64_t>(bytes), side);
}

}  // namespace

// For the double of a CUDA-aware MPI.
LARMOR_EXPORT void* larmor_mpi_alias(const void* address) {
    auto* reachable = static_cast<std::byte*>(const_cast<void*>(address));
    driver_call([&](Machine& machine) { reachable = machine.memory.alias(reachable); });
    return reachable;
}

// For the double of cuFFT.
LARMOR_EXPORT Result larmor_queue_library_work(StreamHandle stream,
                                               const doubles::LibraryWork* work) {
    return context_call([=](Machine& machine) {
        for (const auto range : work->touched) {
            require(machine.memory.holds(range.data(), std::ssize(range), Side::device),
                    Code::invalid_value, "the range is not within a device buffer");
        }
        machine.submit(stream, work->run);
    });
}

extern "C" {

Result cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
    return context_call([=](Machine& machine) {
        *free = free_device_bytes(machine);
        *total = machine.settings.memory_bytes;
    });
}

Result cuMemAlloc_v2(Address* address, std::size_t bytes) {
    return context_call([=](Machine& machine) {
        *address = reinterpret_cast<Address>(
            allocate_within(machine, bytes, Side::device, free_device_bytes(machine)));
    });
}

Result cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
    return context_call([=](Machine& machine) {
        *memory = allocate_within(machine, bytes, Side::pinned, machine.settings.memory_bytes);
    });
}

Result cuMemFree_v2(Address address) { return wait_and_free(pointer_to(address), Side::device); }

Result cuMemFreeHost(void* memory) { return wait_and_free(memory, Side::pinned); }

// The real driver takes pageable memory too, but then blocks, which would undo the overlap.
Result cuMemcpyAsync(Address to, Address from, std::size_t bytes, StreamHandle stream) {
    return context_call([=](Machine& machine) {
        for (const Address end : {to, from}) {
            require(is_allocated(machine, end, bytes, Side::device) ||
                        is_allocated(machine, end, bytes, Side::pinned),
                    Code::invalid_value, "an end of the copy is not within a buffer");
        }
        require(to + bytes <= from || from + bytes <= to, Code::invalid_value,
                "the ends of the copy overlap");
        if (is_allocated(machine, to, bytes, Side::pinned)) {
            machine.settings.download_bytes -= static_cast<std::int64_t>(bytes);
            require(machine.settings.download_bytes >= 0, Code::invalid_value,
                    "more is copied to the host than LARMOR_DOUBLE_DOWNLOADS allows");
        }
        machine.submit(stream, [=] { std::memcpy(pointer_to(to), pointer_to(from), bytes); });
    });
}

Result cuMemsetD8Async(Address to, unsigned char value, std::size_t bytes, StreamHandle stream) {
    return context_call([=](Machine& machine) {
        require(is_allocated(machine, to, bytes, Side::device), Code::invalid_value,
                "the range is not within a device buffer");
        machine.submit(stream, [=] { std::memset(pointer_to(to), value, bytes); });
    });
}
}

}  // namespace larmor::cuda
