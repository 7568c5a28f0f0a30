#include "acc/ir/particles.hpp"

#include <algorithm>
#include <set>

#include "acc/ir/rewrite.hpp"
#include "acc/ir/term.hpp"

namespace larmor::acc {

// A node's offset has no other use in such a leaf, and takes part in its identity.
ParticleLeaf ParticleLeaf::of(const Node& node) {
    return {static_cast<Kind>(node.offset.x), static_cast<int>(node.offset.y), node.id,
            static_cast<int>(node.offset.z)};
}

NodeId ParticleLeaf::in(Graph& graph) const {
    return graph.intern({.op = Op::particle,
                         .dependence = on_particles,
                         .id = index,
                         .offset = {static_cast<std::int64_t>(kind), species, points}});
}

std::vector<NodeId> ParticleKernel::roots() const {
    std::vector<NodeId> nodes = values;
    for (const ParticleStore& store : stores) nodes.push_back(store.value);
    return nodes;
}

std::vector<FieldId> ParticleKernel::sampled(const Graph& graph) const {
    std::set<FieldId> fields;
    for (const ParticleLeaf& leaf : particle_leaves(graph, roots())) {
        if (leaf.kind == ParticleLeaf::Kind::sample) fields.insert(leaf.index);
    }
    return {fields.begin(), fields.end()};
}

std::vector<NodeId> ParticleKernel::arguments(const Graph& graph) const {
    const auto is_argument = [&](NodeId id) {
        const Node& node = graph[id];
        return node.dependence != 0 && !node.depends_on(on_particles) && !is_condition(node.op);
    };
    std::vector<NodeId> found = reachable(graph, roots(), is_argument);
    std::erase_if(found, std::not_fn(is_argument));
    return found;
}

std::vector<ParticleStore> random_positions(Graph& graph, const Geometry& grid, int species) {
    constexpr std::int32_t first_stream = 0x70617274;
    std::vector<ParticleStore> stores;
    for (int axis = 0; axis < 3; ++axis) {
        const Term share{
            &graph,
            ParticleLeaf{ParticleLeaf::Kind::random, species, first_stream + 3 * species + axis}.in(
                graph)};
        stores.push_back(
            {axis,
             (share.number(grid.origin.at(axis)) + share.number(grid.size.at(axis)) * share).id});
    }
    return stores;
}

std::vector<ParticleLeaf> particle_leaves(const Graph& graph, std::span<const NodeId> values) {
    const auto is_shared = [&](NodeId id) { return !graph[id].depends_on(on_particles); };
    std::vector<ParticleLeaf> leaves;
    for (const NodeId id : reachable(graph, values, is_shared)) {
        if (graph[id].op == Op::particle) leaves.push_back(ParticleLeaf::of(graph[id]));
    }
    return leaves;
}

int species_of(const Graph& graph, NodeId value) {
    return particle_leaves(graph, {&value, 1}).at(0).species;
}

NodeId of_each_particle(Graph& graph, NodeId value, int species) {
    if (graph[value].depends_on(on_particles)) return value;
    const NodeId count = ParticleLeaf{ParticleLeaf::Kind::count, species}.in(graph);
    return graph.apply(Op::add, value, graph.apply(Op::min, count, graph.constant(0)));
}

bool reduces_particles(const Graph& graph, NodeId reduction) {
    return graph[graph[reduction].in[0]].depends_on(on_particles);
}

}  // namespace larmor::acc
