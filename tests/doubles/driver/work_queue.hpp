#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <vector>

namespace larmor::doubles {

struct Lane;

// The point in a stream after its first `count` tasks. Without a stream, it is always reached.
struct Mark {
    std::shared_ptr<Lane> lane;
    std::int64_t count = 0;

    bool reached() const;
};

struct Task {
    std::function<void()> work;  // empty for a wait
    Mark awaited;
    std::int64_t serial = 0;
};

// A stream's tasks that have yet to run.
struct Lane {
    std::deque<Task> tasks;
    std::int64_t finished = 0;
};

// Every order keeps streams in sequence and honours waits, and promises nothing else.
enum class Order {
    lazy_newest_first,  // runs only what the host waits for, latest submission first
    lazy_by_stream,     // the same, but each time favours the streams in a random ranking
    mixed,              // runs any task at any call
    eager,              // runs everything at once, racing the host and MPI
};

class WorkQueue {
public:
    explicit WorkQueue(std::mt19937_64& random) : random_(random) {}

    void set_order(Order order) { order_ = order; }

    std::shared_ptr<Lane> create_lane();
    static Mark end_of(const std::shared_ptr<Lane>& lane);

    void submit(Lane& lane, Task task);
    void finish(const std::vector<Mark>& marks);
    void finish_all();

private:
    using Quotas = std::map<const Lane*, std::int64_t>;

    static void add_needs(Quotas& quotas, const Mark& mark);
    Lane* choose(const Quotas* quotas);
    static void run_next(Lane& lane);

    std::mt19937_64& random_;
    Order order_ = Order::lazy_newest_first;
    std::vector<std::shared_ptr<Lane>> lanes_;
    std::int64_t submitted_ = 0;
};

}  // namespace larmor::doubles
