#pragma once

#ifndef __x86_64__
#include <ucontext.h>
#endif

#include <cstddef>

namespace larmor::doubles {

// Where a suspended line of execution will go on.
class Continuation {
public:
    // Resuming it will call `entry`, which never returns, on the given stack.
    void prepare(std::byte* stack_begin, std::byte* stack_end, void (*entry)());

    // Suspends the caller into this, and resumes `next`.
    void switch_to(Continuation& next);

private:
#ifdef __x86_64__
    void* stack_pointer_ = nullptr;
#else
    ucontext_t context_{};
#endif
};

}  // namespace larmor::doubles
