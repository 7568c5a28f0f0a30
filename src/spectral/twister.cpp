#include "spectral/twister.hpp"

#include <vector>

#include "acc/prelude/twist.hpp"
#include "base/threads.hpp"

namespace larmor {

Twister::Twister(const Pencils& pencils, const Team& team)
    : block_(pencils.modes(0, team.ranks.rank())),
      cells_(pencils.cells()),
      team_(team),
      function_(kernel.load(team)) {}

prelude::Twist Twister::twist_for(Turn turn) const {
    const Int3 extent = block_.box.extent();
    const int highest = cells_.y % 2 == 0 ? static_cast<int>(cells_.y / 2) : -1;
    return {.plane = extent.y * extent.x,
            .planes = extent.z,
            .row = static_cast<int>(extent.y),
            .first_x = static_cast<int>(block_.box.begin.x),
            .cells_x = static_cast<int>(cells_.x),
            .skew = turn.undoes ? -turn.skew : turn.skew,
            .plain_mode = turn.spares_highest ? highest : -1,
            .real_mode = turn.undoes ? highest : -1};
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written as complex numbers
void Twister::twist(double* modes, Turn turn) const {
    if (block_.box.empty()) return;
    prelude::Twist twist = twist_for(turn);
    twist.modes = reinterpret_cast<prelude::ComplexNumber*>(modes);
    if (team_.gpu) {
        constexpr Int3 threads = PreludeKernel::threads;
        team_.gpu->stream->launch(*function_, {{divide_up(twist.plane, threads.x), 1, 1}, threads},
                                  std::as_bytes(std::span(&twist, 1)));
        return;
    }
    parallel_ranges(team_.threads, twist.plane, [&](std::int64_t begin, std::int64_t end) {
        std::vector<prelude::ComplexNumber> factors;
        for (std::int64_t i = begin; i < end; ++i) factors.push_back(twist.factor(i));
        for (std::int64_t z = 0; z < twist.planes; ++z) {
            for (std::int64_t i = begin; i < end; ++i)
                twist.apply(z * twist.plane + i, factors[i - begin]);
        }
    });
}

}  // namespace larmor
