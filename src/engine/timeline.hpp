#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "engine/step_split.hpp"

namespace larmor {

// When the tasks of one step ran, as the host saw them. A GPU runs a kernel after its launch has
// returned, so there a kernel's span is only its launch: Nsight Systems shows the rest, under NVTX
// ranges of the same names.
class Timeline {
public:
    using Clock = std::chrono::steady_clock;

    explicit Timeline(bool enabled) : enabled_(enabled) {}

    void start_step();
    void end_step() { is_recording_ = false; }
    void add(const std::string& track, const char* task, Clock::time_point begin);

    // Runs `work` as a task.
    void run(const std::string& track, const char* task, const std::function<void()>& work);

    StepSplit split() const;

    // Collective. Writes Chrome's trace format, a process for each rank.
    void write(const Communicator& ranks, const std::filesystem::path& path) const;

private:
    struct Span {
        std::string track, task;
        Clock::time_point begin, end;
    };

    bool enabled_;
    bool is_recording_ = false;
    Clock::time_point step_start_;
    std::vector<Span> spans_;
};

}  // namespace larmor
