#pragma once

#include "particles/courier.hpp"
#include "particles/tallies.hpp"

namespace larmor {

// Sums the values that a kernel has left with a swarm: over all particles, or cell by cell. They
// are added as integers, so the bits depend neither on the ranks nor on the order. Both are
// collective.
class ParticleSums {
public:
    // `deposited` is the most values that one deposit has.
    ParticleSums(const Swarm& swarm, int deposited);

    static std::int64_t bytes_a_cell(int deposited);

    // The maximum of each value that `are_maxima` marks, and the sum of the others.
    std::vector<double> reduce(const std::vector<bool>& are_maxima);

    // Fills the rank's cells of a field for each value. A lone rank never waits for its device.
    void deposit(std::span<std::byte* const> fields, double time);

private:
    using Pass = Swarm::Pass;

    // The pass for some of the values, with the largest of each found over all ranks.
    Pass with_largest(int first, int count, prelude::u32 signed_values, double time);
    std::span<prelude::u64> fetch_words();
    void spread_over_ranks(Pass& pass);

    const Swarm& swarm_;
    const ParticleSite& site_;
    Buffer words_, words_on_host_, cells_;
    Tallies tallies_;
    Courier courier_;
    GrowingBuffer outgoing_{Memory::device}, incoming_{Memory::device};
};

}  // namespace larmor
