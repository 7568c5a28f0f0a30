#include "acc/passes/plan_ghosts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acc/ir/poles.hpp"
#include "acc/ir/rewrite.hpp"
#include "acc/passes/rounds.hpp"

namespace larmor::acc {
namespace {

// Goes from the last ghost cells to be filled to the first, since each may need those before it.
class GhostPlanner {
public:
    GhostPlanner(const Equations& equations, std::vector<Footprint>& exchanges)
        : equations_(equations), exchanges_(exchanges) {}

    std::vector<GhostFill> run() {
        std::vector<GhostFill> fills(exchanges_.size(),
                                     {.kernel = {.graph = Graph(equations_.geometry.cells)},
                                      .periodic = equations_.geometry.periodic});
        for (std::size_t level = fills.size(); level-- > 0;) {
            for (int axis = 2; axis >= 0; --axis) {
                // What the walls of this axis add lies inside them, and needs no ghosts of theirs.
                const Footprint wanted = exchanges_[level];
                for (const Wall& wall : equations_.walls) {
                    if (wall.side.axis == axis) add_wall(fills[level], wall, wanted);
                }
            }
            fills[level].halo = max_each(fills[level].halo, radius_of(exchanges_[level]));
        }
        return fills;
    }

private:
    void add_wall(GhostFill& fill, const Wall& wall, const Footprint& wanted) {
        const Side side = wall.side;
        GhostSlab slab{.side = side};
        for (std::int64_t layer = 1; layer <= radius_of(wanted)[side.axis]; ++layer) {
            for (const auto& [field, reach] : wanted) {
                const std::vector<Int3> corners = far_corners(reach, side, layer);
                if (corners.empty()) continue;
                for (const Int3 corner : corners) slab.depth = max_each(slab.depth, size(corner));
                add_store(fill, slab, wall, field, layer, corners);
            }
        }
        if (slab.depth == Int3{}) return;
        require_cells(wall, std::max(slab.depth[side.axis], slab.inner_cells));
        fill.halo = max_each(fill.halo, slab.depth + slab.margin);
        fill.slabs.insert(fill.slabs.begin(), slab);
    }

    void add_store(GhostFill& fill, GhostSlab& slab, const Wall& wall, FieldId field,
                   std::int64_t layer, const std::vector<Int3>& corners) {
        const Side side = wall.side;
        const NodeId value = ghost_value(wall, field, layer);
        fill.kernel.stores.push_back({{field, Copy::current}, value});
        fill.planes.push_back({side.axis, side.index_of(layer, equations_.geometry.cells)});
        const bool crosses_pole = wall.is_pole && wall.layers[layer - 1].contains(field);
        fill.turns.push_back(crosses_pole ? cells_in_half_turn(equations_.geometry) : 0);
        for (const NodeId id : read_in_the_cell(value)) {
            const Node& load = equations_.graph[id];
            if (load.op == Op::partial_mean) refuse_mean(wall, field);
            if (load.op != Op::load) continue;
            add_source(load, side, layer, fill.turns.back() == 0 ? corners : within_rings(corners));
            note_read(slab, field, layer, load);
        }
    }

    std::vector<NodeId> read_in_the_cell(NodeId value) const {
        const Graph& graph = equations_.graph;
        return reachable(graph, {&value, 1}, [&](NodeId id) { return is_reduction(graph[id].op); });
    }

    [[noreturn]] void refuse_mean(const Wall& wall, FieldId field) const {
        throw InputError(wall.place, fmt::format("the aux field '{0}' is read beyond the wall {1}, "
                                                 "where the mean in its definition isn't "
                                                 "known; make it a 'let', or give it a condition, "
                                                 "as in 'boundary {0} = symmetric({0});'",
                                                 equations_.fields[field].name, wall.side.name()));
    }

    void note_read(GhostSlab& slab, FieldId field, std::int64_t layer, const Node& load) const {
        const Side side = slab.side;
        const Int3 sideways = size(side.along_wall(load.offset));
        const bool looks_outwards = side.layer_at(0, load.offset) > 0;
        slab.margin = max_each(slab.margin, looks_outwards ? size(load.offset) : sideways);
        if (load.id != field && equations_.fields[field].is_aux()) return;
        slab.inner_cells = std::max(slab.inner_cells, 1 - side.layer_at(layer, load.offset));
        slab.sideways = max_each(slab.sideways, sideways);
    }

    static Int3 size(Int3 offset) { return max_each(offset, -offset); }

    // A turned read wraps round, and so needs no halo along z.
    static std::vector<Int3> within_rings(std::vector<Int3> corners) {
        for (Int3& corner : corners) corner.z = 0;
        return corners;
    }

    // The offset of the furthest cell of each segment that reaches this layer.
    static std::vector<Int3> far_corners(const Reach& reach, Side side, std::int64_t layer) {
        std::vector<Int3> corners;
        for (const auto& [direction, depth] : reach) {
            if (side.layer_at(0, direction * depth) >= layer) corners.push_back(direction * depth);
        }
        return corners;
    }

    // A thin subdomain may lie some cells from the wall and still have this layer in its halo. So
    // a source is wanted from two places: at the wall, and as far from it as that can be.
    void add_source(const Node& load, Side side, std::int64_t layer,
                    const std::vector<Int3>& corners) {
        const auto holder = std::ranges::find_if(
            exchanges_, [&](const Footprint& halos) { return halos.contains(load.id); });
        Reach& reach = holder->at(load.id);
        for (const Int3 corner : corners) {
            add_offset(reach, corner + load.offset);
            add_offset(reach, side.along_wall(corner) + side.outwards(layer) + load.offset);
        }
    }

    NodeId ghost_value(const Wall& wall, FieldId field, std::int64_t layer) const {
        if (layer > Wall::most_layers) {
            throw InputError(
                wall.place,
                fmt::format("'{0}' is read {1} or more cells beyond the wall {2}, and the limit is "
                            "{3}; store nested stencils in aux fields with conditions of their "
                            "own, as in 'boundary q = symmetric(q);'",
                            equations_.fields[field].name, layer, wall.side.name(),
                            Wall::most_layers));
        }
        const GhostValues& values = wall.layers[layer - 1];
        return values.contains(field) ? values.at(field)
                                      : equations_.fields[field].definition.value();
    }

    void require_cells(const Wall& wall, std::int64_t needed) const {
        const std::int64_t cells = equations_.geometry.cells[wall.side.axis];
        if (cells >= needed) return;
        throw InputError(
            wall.place,
            fmt::format("the ghost cells of the wall {} are made from {} cells along {}, and the "
                        "grid has {}; use more cells or a lower grid.order",
                        wall.side.name(), needed, axis_name(wall.side.axis), cells));
    }

    const Equations& equations_;
    std::vector<Footprint>& exchanges_;
};

// Gives each field an entry in the exchange where it would be, so that sources can be added to it.
void list_every_field(const Equations& equations, std::vector<Footprint>& exchanges) {
    for (FieldId id = 0; const std::size_t level : levels_of_fields(equations)) {
        if (level < exchanges.size()) exchanges[level].try_emplace(id);
        ++id;
    }
}

}  // namespace

std::vector<GhostFill> plan_ghosts(const Equations& equations, std::vector<Footprint>& exchanges) {
    if (equations.walls.empty()) return {};
    list_every_field(equations, exchanges);
    std::vector<GhostFill> fills = GhostPlanner(equations, exchanges).run();
    for (Footprint& halos : exchanges) {
        std::erase_if(halos, [](const auto& entry) { return entry.second.empty(); });
    }
    return fills;
}

}  // namespace larmor::acc
