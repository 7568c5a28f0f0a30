#include "engine/timeline.hpp"

#include <fmt/core.h>

#include <fstream>
#include <map>

#include "comm/together.hpp"
#include "device/nvtx.hpp"

namespace larmor {

void Timeline::start_step() {
    is_recording_ = enabled_;
    spans_.clear();
    step_start_ = Clock::now();
}

void Timeline::add(const std::string& track, const char* task, Clock::time_point begin) {
    if (is_recording_) spans_.push_back({track, task, begin, Clock::now()});
}

void Timeline::run(const std::string& track, const char* task, const std::function<void()>& work) {
    const NvtxRange range(task);
    const Clock::time_point begin = Clock::now();
    work();
    add(track, task, begin);
}

StepSplit Timeline::split() const {
    using Seconds = std::chrono::duration<double>;
    std::vector<TaskTime> tasks;
    tasks.reserve(spans_.size());
    for (const Span& span : spans_) {
        tasks.push_back({span.task, Seconds(span.begin - step_start_).count(),
                         Seconds(span.end - step_start_).count()});
    }
    return split_step(tasks);
}

void Timeline::write(const Communicator& ranks, const std::filesystem::path& path) const {
    using Microseconds = std::chrono::duration<double, std::micro>;
    std::string events =
        fmt::format(R"({{"ph":"M","name":"process_name","pid":{0},"args":{{"name":"rank {0}"}}}})",
                    ranks.rank());
    std::map<std::string, std::size_t> tracks;
    for (const auto& [track, task, begin, end] : spans_) {
        const auto [entry, is_new] = tracks.emplace(track, tracks.size() + 1);
        const std::string where = fmt::format(R"("pid":{},"tid":{})", ranks.rank(), entry->second);
        if (is_new) {
            events += fmt::format(
                ",\n"
                R"({{"ph":"M","name":"thread_name",{},"args":{{"name":"{}"}}}})",
                where, track);
        }
        events += fmt::format(
            ",\n"
            R"({{"ph":"X","name":"{}",{},"ts":{:.3f},"dur":{:.3f}}})",
            task, where, Microseconds(begin - step_start_).count(),
            Microseconds(end - begin).count());
    }

    const std::vector<std::string> of_ranks = ranks.gather(events);
    together(ranks, [&] {
        if (!ranks.is_root()) return;
        std::ofstream file(path);
        const char* before = "{\"traceEvents\":[\n";
        for (const std::string& text : of_ranks) file << std::exchange(before, ",\n") << text;
        file << "\n]}\n";
        if (!file.flush()) throw std::runtime_error(fmt::format("can't write {}", path.string()));
    });
}

}  // namespace larmor
