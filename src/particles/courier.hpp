#pragma once

#include "comm/transpose.hpp"
#include "particles/swarm.hpp"

namespace larmor {

// Memory that is replaced when more is needed.
class GrowingBuffer {
public:
    explicit GrowingBuffer(Memory kind) : kind_(kind) {}

    // What it held is lost if it grows. Throws std::runtime_error if there is no room.
    double* reserve(std::int64_t doubles, const ParticleSite& site);
    double* get() const { return reinterpret_cast<double*>(memory_.get()); }

private:
    Memory kind_;
    Buffer memory_;
    std::int64_t doubles_ = 0;
};

// Sends any ranks lists of items in device memory, whose lengths differ from time to time.
class Courier {
public:
    explicit Courier(const ParticleSite& site);

    // `starts` is in device memory, and has each rank's first item and then the end. Returns that
    // of the first rank, once the device has got there. Collective.
    std::int64_t address(const prelude::u32* starts, int item_doubles);

    std::int64_t leaving() const { return leaving_; }
    std::int64_t arriving() const { return arriving_; }

    // Comes next, on each rank by itself. Throws std::runtime_error if there is no room.
    void prepare();

    // Then this, which is collective.
    void deliver(const double* sent, double* received);

private:
    const ParticleSite& site_;
    Buffer starts_;
    TransposeCounts counts_;
    std::int64_t leaving_ = 0, arriving_ = 0;
    int item_doubles_ = 0;
    GrowingBuffer outgoing_{Memory::host}, incoming_{Memory::host};
};

}  // namespace larmor
