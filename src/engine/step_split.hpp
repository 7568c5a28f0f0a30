#pragma once

#include <span>
#include <string_view>

namespace larmor {

// Seconds of a step as the host saw them. Each moment counts once, so the rest is waiting.
struct StepSplit {
    double computation = 0;
    double packing = 0;   // with unpacking and periodic copies
    double exchange = 0;  // halos are in flight, and nothing runs

    void add(const StepSplit& other, double weight = 1);
};

struct TaskTime {
    std::string_view task;  // as the timeline names it
    double begin = 0, end = 0;
};

StepSplit split_step(std::span<const TaskTime> tasks);

}  // namespace larmor
