#include "doubles/driver/fiber.hpp"

namespace larmor::doubles {

#ifdef __x86_64__

// swapcontext makes a system call each time. This keeps only the registers that a call preserves.
extern "C" void larmor_switch_stack(void** save, void* resume);
asm(R"(
    .pushsection .text
    .globl larmor_switch_stack
    .hidden larmor_switch_stack
larmor_switch_stack:
    .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
    .endr
    ret
    .popsection
)");

void Continuation::prepare(std::byte* /*stack_begin*/, std::byte* stack_end, void (*entry)()) {
    // From the top: a null return address, which aligns the stack as a call would, then the entry
    // for `ret` to take, then six registers.
    auto* const top = reinterpret_cast<void (**)()>(stack_end);
    top[-1] = nullptr;
    top[-2] = entry;
    stack_pointer_ = static_cast<void*>(top - 8);
}

void Continuation::switch_to(Continuation& next) {
    larmor_switch_stack(&stack_pointer_, next.stack_pointer_);
}

#else

void Continuation::prepare(std::byte* stack_begin, std::byte* stack_end, void (*entry)()) {
    getcontext(&context_);
    context_.uc_stack.ss_sp = stack_begin;
    context_.uc_stack.ss_size = static_cast<std::size_t>(stack_end - stack_begin);
    makecontext(&context_, entry, 0);
}

void Continuation::switch_to(Continuation& next) { swapcontext(&context_, &next.context_); }

#endif

}  // namespace larmor::doubles
