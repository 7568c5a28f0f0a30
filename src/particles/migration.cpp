#include "particles/migration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "comm/together.hpp"

namespace larmor {
namespace {

constexpr std::int64_t most_sorting_bins = 1 << 16;
constexpr std::int64_t runs_between_sorts =
    24;  // eight steps, in which a particle moves a few cells

}  // namespace

Migration::Migration(Swarm& swarm)
    : swarm_(swarm),
      tallies_(swarm, most_sorting_bins + swarm.site().ranks.size()),
      courier_(swarm.site()) {}

void Migration::run(double time) {
    if (swarm_.site().ranks.size() > 1) {
        trade(sort(time));
        keep_headroom();
    } else if (runs_since_sort_++ % runs_between_sorts == 0) {
        sort(time);
    }
}

const prelude::u32* Migration::sort(double time) {
    const std::int64_t last_cell = swarm_.site().owned().cells() - 1;
    Swarm::Pass pass = swarm_.pass(time);
    while (last_cell >> pass.bin_shift >= std::min(most_sorting_bins, swarm_.count() / 4 + 1))
        ++pass.bin_shift;
    pass.bins = static_cast<int>((last_cell >> pass.bin_shift) + 1);
    pass.others = swarm_.spare_records();
    tallies_.count_and_scan(pass, Swarm::Pass::Kind::count_bins,
                            pass.bins + swarm_.site().ranks.size());
    swarm_.run(pass, Swarm::Pass::Kind::sort, swarm_.count());
    swarm_.take_spare_records();
    return pass.tallies + pass.bins;
}

void Migration::trade(const prelude::u32* starts) {
    const ParticleSite& site = swarm_.site();
    const int record = swarm_.shape().record;
    const std::int64_t staying = courier_.address(starts, record),
                       count = staying + courier_.arriving();
    together(site.ranks, [&] {
        try {
            swarm_.reserve(count);
            courier_.prepare();
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(fmt::format(
                "{} particles have crowded into one rank's cells: {}", count, error.what()));
        }
    });
    double* const after_staying = swarm_.own_records() + staying * record;
    courier_.deliver(after_staying, swarm_.spare_records());
    if (courier_.arriving() > 0) {
        site.stream.copy(reinterpret_cast<std::byte*>(after_staying),
                         reinterpret_cast<const std::byte*>(swarm_.spare_records()),
                         8 * courier_.arriving() * record);
    }
    swarm_.set_count(count);
}

// Room is sought before it is needed, so that a run that can't have it ends a step, and can be
// stored.
void Migration::keep_headroom() {
    const auto with_margin = [&](double share) {
        return std::min(swarm_.total(), static_cast<std::int64_t>(
                                            (1 + share) * static_cast<double>(swarm_.count())));
    };
    bool is_short = false;
    try {
        if (with_margin(0.25) > swarm_.capacity()) swarm_.reserve(with_margin(0.75));
    } catch (const std::runtime_error&) {
        is_short = true;
    }
    is_cramped_ = swarm_.site().ranks.allreduce(std::int64_t{is_short}, Reduce::max) > 0;
}

}  // namespace larmor
