#include "doubles/driver/grid_runner.hpp"

#include <algorithm>
#include <numeric>

namespace larmor::doubles {
namespace {

// Kernels call back through plain functions, as they would use the hardware.
thread_local GridRunner* active_runner = nullptr;

std::int64_t count_of(larmor_twin::Dim3 extent) {
    return std::int64_t{extent.x} * extent.y * extent.z;
}

larmor_twin::Dim3 index_in(larmor_twin::Dim3 extent, std::int64_t number) {
    return {static_cast<unsigned>(number % extent.x),
            static_cast<unsigned>(number / extent.x % extent.y),
            static_cast<unsigned>(number / extent.x / extent.y)};
}

}  // namespace

GridRunner::GridRunner(std::mt19937_64& random) : random_(random) {
    runtime_.sync_block = [](int site) { active_runner->meet(active_runner->block_, site); };
    runtime_.exchange = [](unsigned long long bits, unsigned lane, int site) {
        return active_runner->exchange(bits, lane, site);
    };
    runtime_.copy_async = [](void* shared, const void* global, int bytes) {
        active_runner->copy_async(shared, global, bytes);
    };
    runtime_.commit = [] { active_runner->thread_->copies.commit(); };
    runtime_.wait = [](int groups_left) { active_runner->thread_->copies.wait(groups_left); };
    runtime_.fail = [](const char* reason) { active_runner->fail(reason); };
}

std::string GridRunner::run(const Launch& launch) {
    active_runner = this;
    launch_ = &launch;
    fault_ = nullptr;
    *launch.kernel->runtime = &runtime_;
    runtime_.grid_dim = launch.blocks;
    runtime_.block_dim = launch.threads;
    runtime_.dynamic_shared =
        reinterpret_cast<unsigned char*>(shared_memory_.end() - round_up(launch.shared_bytes, 16));
    create_threads();

    // A stride that shares no factor with the count visits every block once.
    const std::int64_t block_count = count_of(launch.blocks);
    auto block = static_cast<std::int64_t>(random_() % block_count);
    auto stride = static_cast<std::int64_t>(random_() % block_count);
    while (std::gcd(stride, block_count) != 1) ++stride;
    for (std::int64_t n = 0; n < block_count && fault_ == nullptr; ++n) {
        block = (block + stride) % block_count;
        runtime_.block_index = index_in(launch.blocks, block);
        run_block();
    }
    if (fault_ == nullptr) return {};
    idle_.clear();
    fibers_.clear();  // some are stuck inside the kernel
    return fault_;
}

// Warps are shuffled, and lanes within them. Keeping a warp together lets it get well ahead.
void GridRunner::create_threads() {
    const auto count = static_cast<int>(count_of(launch_->threads));
    threads_.clear();
    for (int n = 0; n < count; ++n) threads_.push_back({index_in(launch_->threads, n), n});
    warps_.assign(divide_up(count, warp_size), {});
    for (Warp& warp : warps_) warp.offered.fill(poison_bits);
    block_ = {};

    std::vector<int> first_threads;
    for (int n = 0; n < count; n += warp_size) first_threads.push_back(n);
    std::shuffle(first_threads.begin(), first_threads.end(), random_);
    order_.clear();
    for (const int first : first_threads) {
        const int lanes = std::min(warp_size, count - first);
        for (int lane = 0; lane < lanes; ++lane) order_.push_back(&threads_[first + lane]);
        std::shuffle(order_.end() - lanes, order_.end(), random_);
    }
}

// Forwards or backwards, so that each of two racing threads gets its turn to be first.
void GridRunner::make_ready(bool only_waiting) {
    ready_ = order_;
    if (only_waiting)
        std::erase_if(ready_, [](Thread* thread) { return thread->fiber == nullptr; });
    if (random_() % 2 == 0) std::reverse(ready_.begin(), ready_.end());
}

void GridRunner::run_block() {
    const larmor_twin::Kernel& kernel = *launch_->kernel;
    poison(kernel.static_shared_begin, kernel.static_shared_end - kernel.static_shared_begin);
    poison(runtime_.dynamic_shared, launch_->shared_bytes);
    block_.live = threads_.size();
    for (const Thread& thread : threads_) ++warps_[thread.number / warp_size].live;
    make_ready(/*only_waiting=*/false);

    while (!ready_.empty() && fault_ == nullptr) {
        fiber_ = ready_.back()->fiber != nullptr ? take_ready().fiber : &idle_fiber();
        scheduler_.switch_to(fiber_->continuation);
    }
    if (fault_ == nullptr && block_.live > 0) {
        fault_ = "some threads never reach a barrier or shuffle that others wait at";
    }
}

GridRunner::Fiber& GridRunner::idle_fiber() {
    if (idle_.empty()) {
        Fiber& fiber = fibers_.emplace_back();
        const std::size_t stagger = fibers_.size() % 64 * 64;  // or all share one cache set
        fiber.continuation.prepare(fiber.stack.begin(), fiber.stack.end() - stagger,
                                   [] { active_runner->run_new_threads(); });
        return fiber;
    }
    Fiber& fiber = *idle_.back();
    idle_.pop_back();
    return fiber;
}

void GridRunner::run_new_threads() {
    while (true) {
        while (!ready_.empty() && ready_.back()->fiber == nullptr) {
            Thread& thread = take_ready();
            launch_->kernel->run_thread(launch_->arguments.data());
            retire(thread);
        }
        idle_.push_back(fiber_);
        fiber_->continuation.switch_to(scheduler_);
    }
}

GridRunner::Thread& GridRunner::take_ready() {
    thread_ = ready_.back();
    ready_.pop_back();
    runtime_.thread_index = thread_->index;
    return *thread_;
}

// As on a GPU, nobody waits for a thread that has returned.
void GridRunner::retire(Thread& thread) {
    thread.fiber = nullptr;
    thread.copies.forget();
    Warp& warp = warps_[thread.number / warp_size];
    --warp.live;
    --block_.live;
    release_complete(warp);
}

void GridRunner::meet(Meeting& meeting, int site) {
    if (!meeting.waiting.empty() && meeting.site != site) {
        fail("threads wait at different barriers or shuffles");
    }
    meeting.site = site;
    meeting.waiting.push_back(thread_);
    thread_->fiber = fiber_;
    release_complete(warps_[thread_->number / warp_size]);
    fiber_->continuation.switch_to(scheduler_);
}

void GridRunner::release_complete(Warp& warp) {
    if (warp.live > 0 && warp.waiting.size() == warp.live) {
        for (Thread* thread : warp.waiting) thread->received = warp.offered[thread->source_lane];
        warp.offered.fill(poison_bits);  // what an absent lane gives
        ready_.insert(ready_.end(), warp.waiting.begin(), warp.waiting.end());
        warp.waiting.clear();
    }
    if (block_.live > 0 && block_.waiting.size() == block_.live) {
        make_ready(/*only_waiting=*/true);
        block_.waiting.clear();
    }
}

unsigned long long GridRunner::exchange(unsigned long long bits, unsigned lane, int site) {
    Thread& thread = *thread_;
    Warp& warp = warps_[thread.number / warp_size];
    warp.offered[thread.number % warp_size] = bits;
    thread.source_lane = lane % warp_size;
    meet(warp, site);
    return thread.received;
}

void GridRunner::copy_async(void* shared, const void* global, int bytes) {
    const auto addresses =
        reinterpret_cast<std::uintptr_t>(shared) | reinterpret_cast<std::uintptr_t>(global);
    if ((bytes != 4 && bytes != 8 && bytes != 16) || addresses % bytes != 0) {
        fail("an asynchronous copy takes 4, 8 or 16 bytes, aligned to their size at both ends");
    }
    thread_->copies.start(shared, global, bytes);
}

void GridRunner::fail(const char* reason) {
    fault_ = reason;
    fiber_->continuation.switch_to(scheduler_);
}

}  // namespace larmor::doubles
