#include "doubles/driver/machine.hpp"

#include <mutex>

#include "doubles/setting.hpp"

namespace larmor::doubles {
namespace {

thread_local cuda::ContextHandle thread_context = nullptr;
thread_local std::array<char, 512> thread_failure{};

struct LockedMachine {
    std::mutex mutex;
    Machine machine;
};

// Never destroyed, since a program's own statics may still hold buffers at exit.
LockedMachine& the_machine() {
    static auto* const instance = new LockedMachine;
    return *instance;
}

void run_locked(const std::function<void(Machine&)>& body) {
    LockedMachine& locked = the_machine();
    const std::lock_guard lock(locked.mutex);
    const auto close = [](GpuMemory* memory) { memory->set_accessible(false); };
    const std::unique_ptr<GpuMemory, decltype(close)> closer(&locked.machine.memory, close);
    body(locked.machine);
}

}  // namespace

int Settings::max_shared_bytes() const {
    if (capability == 90 || capability == 100) return 227 << 10;
    if (capability == 80) return 163 << 10;
    return capability > 80 ? 99 << 10 : 64 << 10;
}

void Machine::initialize() {
    settings = {.gpus = static_cast<int>(std::min(setting("GPUS", 1), std::ssize(contexts))),
                .capability = static_cast<int>(setting("CAPABILITY", 90)),
                .driver_version = static_cast<int>(setting("DRIVER_VERSION", 13000)),
                .registers = static_cast<int>(setting("REGISTERS", 32)),
                .memory_bytes = setting("MEMORY", std::int64_t{8} << 30),
                .download_bytes = setting("DOWNLOADS", std::int64_t{1} << 62)};
    const auto seed = static_cast<std::uint64_t>(setting("SEED", 0));
    random.seed(seed);
    queue.set_order(static_cast<Order>(seed % 4));
}

void Machine::submit(cuda::StreamHandle stream, std::function<void()> work) {
    require(stream != nullptr, Code::invalid_value, "the double has no default stream");
    const auto opened = [this, work = std::move(work)] {
        if (!fault.empty()) return;
        memory.set_accessible(true);
        work();
    };
    queue.submit(*stream->lane, {.work = opened});
}

void Machine::finish(const Mark& mark) {
    queue.finish({mark});
    require(fault.empty(), Code::launch_failed, fault.c_str());
}

void Machine::finish_all() {
    queue.finish_all();
    finish({});
}

cuda::Result driver_call(const std::function<void(Machine&)>& body) {
    try {
        run_locked(body);
        return cuda::success;
    } catch (const std::exception& error) {
        std::strncpy(thread_failure.data(), error.what(), thread_failure.size() - 1);
        const auto* failure = dynamic_cast<const Failure*>(&error);
        return static_cast<cuda::Result>(failure != nullptr ? failure->code() : Code::unknown);
    }
}

cuda::Result context_call(const std::function<void(Machine&)>& body) {
    return driver_call([&](Machine& machine) {
        require(thread_context != nullptr && thread_context->references > 0, Code::invalid_context,
                "this thread has no current context");
        body(machine);
    });
}

cuda::ContextHandle& current_context() { return thread_context; }

const char* latest_failure() { return thread_failure.data(); }

}  // namespace larmor::doubles
