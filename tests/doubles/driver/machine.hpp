#pragma once

#include <array>
#include <functional>
#include <random>
#include <string>

#include "device/cuda/driver_api.hpp"
#include "doubles/driver/grid_runner.hpp"
#include "doubles/driver/memory.hpp"
#include "doubles/driver/work_queue.hpp"

namespace larmor::cuda {

struct OpaqueContext {
    int references = 0;
};

struct OpaqueStream {
    std::shared_ptr<doubles::Lane> lane;
};

}  // namespace larmor::cuda

namespace larmor::doubles {

// Every cuInit reads them afresh, so that one process can try several machines.
struct Settings {
    int gpus = 0;
    int capability = 0;
    int driver_version = 0;
    int registers = 0;
    std::int64_t memory_bytes = 0;
    std::int64_t download_bytes = 0;  // that may still be copied to the host

    int max_shared_bytes() const;
};

constexpr int multiprocessors = 3;  // so few that small grids take several waves
constexpr std::array<int, 3> max_block_extents = {1024, 1024, 64};
constexpr std::array<int, 3> max_grid_extents = {0x7fffffff, 65535, 65535};

// The state behind the driver's functions. Its GPUs share one memory and one queue.
struct Machine {
    Settings settings;
    std::mt19937_64 random;
    GpuMemory memory;
    WorkQueue queue{random};
    GridRunner runner{random};
    std::array<cuda::OpaqueContext, 64> contexts;
    std::string fault;  // a kernel's; it fails every wait until the contexts are released

    void initialize();

    // Queues work that may touch device memory.
    void submit(cuda::StreamHandle stream, std::function<void()> work);
    void finish(const Mark& mark);
    void finish_all();
};

// Runs the body of one of the driver's functions, under a lock, and turns a Failure into a result.
cuda::Result driver_call(const std::function<void(Machine&)>& body);

// The same for a function that needs a current context.
cuda::Result context_call(const std::function<void(Machine&)>& body);

// The calling thread's.
cuda::ContextHandle& current_context();
const char* latest_failure();

}  // namespace larmor::doubles
