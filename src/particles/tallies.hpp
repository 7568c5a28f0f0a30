#pragma once

#include "particles/swarm.hpp"

namespace larmor {

// Counts by bin in device memory, which a scan turns into the bins' starts.
class Tallies {
public:
    Tallies(const Swarm& swarm, std::int64_t most_bins)
        : swarm_(swarm),
          words_(swarm.site().device.allocate(4 * (most_bins + 1 + Swarm::Pass::scan_workers),
                                              Memory::device)) {}

    // Runs a pass that counts into so many bins. The tally after the last is then the end.
    void count_and_scan(Swarm::Pass& pass, Swarm::Pass::Kind counting, std::int64_t bins) const {
        using Kind = Swarm::Pass::Kind;
        pass.chunks = reinterpret_cast<prelude::u32*>(words_.get());
        pass.tallies = pass.chunks + Swarm::Pass::scan_workers;
        pass.tally_count = static_cast<int>(bins + 1);
        swarm_.site().stream.zero(reinterpret_cast<std::byte*>(pass.tallies), 4 * (bins + 1));
        swarm_.run(pass, counting, swarm_.count());
        for (const Kind kind : {Kind::total_chunks, Kind::start_bins})
            swarm_.run(pass, kind, Swarm::Pass::scan_workers);
    }

private:
    const Swarm& swarm_;
    Buffer words_;
};

}  // namespace larmor
