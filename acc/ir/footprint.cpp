#include "acc/ir/footprint.hpp"

#include <cstdlib>

#include "acc/ir/particles.hpp"
#include "acc/ir/rewrite.hpp"

namespace larmor::acc {

namespace {

void add_all_round(Reach& reach, Int3 depth) {
    for (const int x : {-1, 1}) {
        for (const int y : {-1, 1}) {
            for (const int z : {-1, 1}) add_offset(reach, Int3{x, y, z} * depth);
        }
    }
}

}  // namespace

// A cell near a side reads across that side alone, and one near an edge across both: so an offset
// reaches the segment of every subset of the axes along which it moves.
void add_offset(Reach& reach, Int3 offset) {
    for (unsigned axes = 1; axes < 8; ++axes) {
        Int3 direction, depth;
        for (int axis = 0; axis < 3; ++axis) {
            if ((axes >> axis & 1U) == 0 || offset[axis] == 0) continue;
            direction[axis] = offset[axis] > 0 ? 1 : -1;
            depth[axis] = std::abs(offset[axis]);
        }
        if (direction != Int3{}) reach[direction] = max_each(reach[direction], depth);
    }
}

Footprint footprint_of(const Graph& graph, std::span<const NodeId> roots) {
    Footprint footprint;
    for (const NodeId id : reachable(graph, roots)) {
        if (graph[id].op == Op::load) add_offset(footprint[graph[id].id], graph[id].offset);
        if (graph[id].op != Op::particle) continue;
        if (const auto leaf = ParticleLeaf::of(graph[id]); leaf.kind == ParticleLeaf::Kind::sample)
            add_all_round(
                footprint[leaf.index],
                min_each(graph.cells() - Int3::all(1), Int3::all(1)) * Int3::all(leaf.points / 2));
    }
    return footprint;
}

void merge_into(Footprint& footprint, const Footprint& more) {
    for (const auto& [field, reach] : more) {
        Reach& merged = footprint[field];
        for (const auto& [direction, depth] : reach) {
            merged[direction] = max_each(merged[direction], depth);
        }
    }
}

Int3 radius_of(const Footprint& footprint) {
    Int3 radius;
    for (const auto& [field, reach] : footprint) {
        for (const auto& [direction, depth] : reach) radius = max_each(radius, depth);
    }
    return radius;
}

}  // namespace larmor::acc
