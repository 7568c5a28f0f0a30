#pragma once

#include <array>
#include <deque>
#include <random>
#include <string>
#include <vector>

#include "doubles/driver/async_copies.hpp"
#include "doubles/driver/fiber.hpp"
#include "doubles/driver/pages.hpp"
#include "doubles/twin.hpp"

namespace larmor::doubles {

struct Launch {
    const larmor_twin::Kernel* kernel;
    larmor_twin::Dim3 blocks;
    larmor_twin::Dim3 threads;
    std::int64_t shared_bytes;
    std::vector<std::byte> arguments;
};

// Runs a kernel's blocks one at a time and their threads as fibers, both in a random order.
// A fiber takes one thread after another until one has to wait, so a kernel without barriers
// needs just one.
class GridRunner {
public:
    explicit GridRunner(std::mt19937_64& random);

    // Returns the kernel's fault, or nothing.
    std::string run(const Launch& launch);

private:
    static constexpr int warp_size = 32;

    struct Fiber {
        GuardedPages stack{256 << 10};
        Continuation continuation;
    };
    struct Thread {
        larmor_twin::Dim3 index;
        int number;
        Fiber* fiber = nullptr;  // once it has had to wait
        AsyncCopies copies;
        unsigned source_lane = 0;
        unsigned long long received = 0;
    };
    // Where the live threads of a block or a warp meet.
    struct Meeting {
        std::size_t live = 0;
        int site = 0;
        std::vector<Thread*> waiting;
    };
    struct Warp : Meeting {
        std::array<unsigned long long, warp_size> offered{};
    };

    void create_threads();
    void run_block();
    void make_ready(bool only_waiting);
    Fiber& idle_fiber();
    void run_new_threads();
    Thread& take_ready();
    void retire(Thread& thread);

    void meet(Meeting& meeting, int site);
    void release_complete(Warp& warp);
    unsigned long long exchange(unsigned long long bits, unsigned lane, int site);
    void copy_async(void* shared, const void* global, int bytes);
    void fail(const char* reason);

    std::mt19937_64& random_;
    larmor_twin::Runtime runtime_{};
    GuardedPages shared_memory_{256 << 10};
    std::deque<Fiber> fibers_;
    std::vector<Fiber*> idle_;
    Continuation scheduler_;

    const Launch* launch_ = nullptr;
    std::vector<Thread> threads_;
    std::vector<Thread*> order_;  // warp by warp
    std::vector<Thread*> ready_;  // taken from the back, so a warp runs as far ahead as it can
    std::vector<Warp> warps_;
    Meeting block_;
    Thread* thread_ = nullptr;
    Fiber* fiber_ = nullptr;
    const char* fault_ = nullptr;
};

}  // namespace larmor::doubles
