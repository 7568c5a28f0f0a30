#pragma once

#include <cstdint>

#include "acc/emit/emit.hpp"

namespace larmor::acc {

// The cells that a block updates at once.
Int3 slab_of(const Schedule& schedule);

// The room round a staged slab for stencils of this radius: along x, whole 16-byte chunks.
Int3 slab_margin(Int3 radius, Precision precision);

// The two buffers of a staged schedule, for any stencil within the layout's halo.
std::int64_t staging_bytes(const Schedule& schedule, const Layout& layout);

// The slab and the segments round it that a field's stencil reads, as Staging::fetch takes them.
std::uint32_t segment_mask(const Reach& reach);

}  // namespace larmor::acc
