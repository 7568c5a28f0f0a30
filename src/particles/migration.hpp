#pragma once

#include "particles/courier.hpp"
#include "particles/tallies.hpp"

namespace larmor {

// Keeps a swarm's particles on the ranks that own their cells, and in the order of those cells, so
// that samples read memory in turn.
class Migration {
public:
    explicit Migration(Swarm& swarm);

    // Collective. A lone rank only sorts now and then, and never waits for its device. Throws an
    // agreed std::runtime_error if a rank has no room for those that arrive.
    void run(double time);

    // The next run sorts in any case.
    void forget_order() { runs_since_sort_ = 0; }

    // Whether some rank is nearly full, and can get no more memory. All ranks agree.
    bool is_cramped() const { return is_cramped_; }

private:
    // Returns the bins' starts from the first other rank's on.
    const prelude::u32* sort(double time);
    void trade(const prelude::u32* starts);
    void keep_headroom();

    Swarm& swarm_;
    Tallies tallies_;
    Courier courier_;
    std::int64_t runs_since_sort_ = 0;
    bool is_cramped_ = false;
};

}  // namespace larmor
