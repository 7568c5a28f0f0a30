#include "doubles/driver/work_queue.hpp"

#include <algorithm>

namespace larmor::doubles {

bool Mark::reached() const { return !lane || lane->finished >= count; }

std::shared_ptr<Lane> WorkQueue::create_lane() {
    // A destroyed stream lives on until its work is done.
    std::erase_if(lanes_,
                  [](const auto& lane) { return lane.use_count() == 1 && lane->tasks.empty(); });
    return lanes_.emplace_back(std::make_shared<Lane>());
}

Mark WorkQueue::end_of(const std::shared_ptr<Lane>& lane) {
    return {lane, lane->finished + std::ssize(lane->tasks)};
}

void WorkQueue::submit(Lane& lane, Task task) {
    task.serial = submitted_++;
    lane.tasks.push_back(std::move(task));
    if (order_ == Order::eager) finish_all();
    if (order_ != Order::mixed || random_() % 8 != 0) return;
    for (auto burst = random_() % 12; burst > 0; --burst) {
        if (Lane* next = choose(nullptr)) run_next(*next);
    }
}

void WorkQueue::finish(const std::vector<Mark>& marks) {
    Quotas quotas;
    for (const Mark& mark : marks) add_needs(quotas, mark);
    std::shuffle(lanes_.begin(), lanes_.end(), random_);
    for (const Mark& mark : marks) {
        while (!mark.reached()) run_next(*choose(order_ == Order::mixed ? nullptr : &quotas));
    }
}

void WorkQueue::finish_all() {
    std::vector<Mark> ends;
    for (const auto& lane : lanes_) {
        if (!lane->tasks.empty()) ends.push_back(end_of(lane));
    }
    finish(ends);
}

// Raises each stream's quota to the count of tasks that must run for the mark to be reached.
void WorkQueue::add_needs(Quotas& quotas, const Mark& mark) {
    if (mark.reached()) return;
    const Lane& lane = *mark.lane;
    const std::int64_t known = std::max(quotas[&lane], lane.finished);
    quotas[&lane] = std::max(known, mark.count);
    for (std::int64_t n = known; n < mark.count; ++n) {
        add_needs(quotas, lane.tasks[n - lane.finished].awaited);
    }
}

Lane* WorkQueue::choose(const Quotas* quotas) {
    std::vector<Lane*> runnable;
    for (const auto& lane : lanes_) {
        if (lane->tasks.empty() || !lane->tasks.front().awaited.reached()) continue;
        if (quotas != nullptr) {
            const auto quota = quotas->find(lane.get());
            if (quota == quotas->end() || lane->finished >= quota->second) continue;
        }
        if (!lane->tasks.front().work) return lane.get();  // a wait must not hide what follows it
        runnable.push_back(lane.get());
    }
    if (runnable.empty()) return nullptr;
    if (order_ == Order::mixed) return runnable[random_() % runnable.size()];
    if (order_ == Order::lazy_by_stream) return runnable.front();
    return *std::max_element(runnable.begin(), runnable.end(), [](const Lane* a, const Lane* b) {
        return a->tasks.front().serial < b->tasks.front().serial;
    });
}

void WorkQueue::run_next(Lane& lane) {
    const Task task = std::move(lane.tasks.front());
    lane.tasks.pop_front();
    ++lane.finished;
    if (task.work) task.work();
}

}  // namespace larmor::doubles
