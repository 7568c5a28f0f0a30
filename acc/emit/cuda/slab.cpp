#include "acc/emit/cuda/slab.hpp"

namespace larmor::acc {

Int3 slab_of(const Schedule& schedule) { return schedule.threads * Int3{1, 1, schedule.cells}; }

Int3 slab_margin(Int3 radius, Precision precision) {
    return {round_up(radius.x, 16 / bytes_of(precision)), radius.y, radius.z};
}

std::int64_t staging_bytes(const Schedule& schedule, const Layout& layout) {
    if (!schedule.staged) return 0;
    const Int3 margin = slab_margin(layout.halo, layout.precision);
    return 2 * (slab_of(schedule) + margin + margin).product() * bytes_of(layout.precision);
}

std::uint32_t segment_mask(const Reach& reach) {
    const auto bit = [](Int3 direction) { return 1U << dot(direction + Int3::all(1), {1, 3, 9}); };
    std::uint32_t mask = bit({});
    for (const auto& [direction, depth] : reach) mask |= bit(direction);
    return mask;
}

}  // namespace larmor::acc
