#pragma once

// What a kernel compiled for the host and the driver's double share. This file is also put in
// front of every kernel, so it includes nothing.
namespace larmor_twin {

struct Dim3 {
    unsigned x, y, z;
};

// The running thread's view of the GPU. `site` is the source line of a call.
struct Runtime {
    Dim3 thread_index, block_index, block_dim, grid_dim;
    unsigned char* dynamic_shared;

    void (*sync_block)(int site);
    // Waits for the warp, then gives the bits that the lane passed.
    unsigned long long (*exchange)(unsigned long long bits, unsigned lane, int site);
    void (*copy_async)(void* shared, const void* global, int bytes);
    void (*commit)();
    void (*wait)(int groups_left);
    void (*fail)(const char* reason);
};

// A module exports one for each kernel, named larmor_twin_kernel_NAME.
struct Kernel {
    void (*run_thread)(const void* arguments);
    unsigned long argument_bytes;
    int launch_bound;
    const Runtime** runtime;  // for the driver to set
    unsigned char* static_shared_begin;
    unsigned char* static_shared_end;
};

// Stands before the shared object, in what passes for a CUBIN.
struct ImageHeader {
    unsigned long long magic = 0x4e495754524d524c;
    unsigned long long capability = 0;
    unsigned long long bytes = 0;
};

}  // namespace larmor_twin
