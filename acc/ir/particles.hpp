#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "acc/ir/footprint.hpp"
#include "acc/ir/graph.hpp"
#include "base/error.hpp"
#include "base/geometry.hpp"

namespace larmor::acc {

// A leaf that has a value for each particle of one species.
struct ParticleLeaf {
    enum class Kind : std::uint8_t {
        variable,
        identity,
        count,   // of the whole species
        random,  // in [0, 1)
        sample,  // a field, interpolated to the particle
        rate,    // at which the present substep changes a variable; a pass replaces it
    };
    Kind kind;
    int species;
    std::int32_t index = 0;  // the variable, the random stream or the field
    int points = 0;          // that a sample reads along each axis

    static ParticleLeaf of(const Node& node);
    NodeId in(Graph& graph) const;
};

struct ParticleVariable {
    std::string name;  // as in files; a vector's components share it
    std::optional<int> axis;
    std::optional<NodeId> rate, next;
};

struct Species {
    std::string name;
    int points = 2;  // of its samples
    // The first three are the position. They last from step to step, and are stored in files.
    std::vector<ParticleVariable> variables;
    int registers = 0;  // further variables, which the time scheme keeps within a step

    // A particle's record has its identity, and then these.
    int record_doubles() const { return 1 + static_cast<int>(variables.size()) + registers; }
};

struct ParticleStore {
    int variable;
    NodeId value;
};

// The work of one launch for each particle of a species. Its nodes are in the program's graph.
struct ParticleKernel {
    std::string name;
    int species = 0;
    std::vector<ParticleStore> stores;
    std::vector<NodeId> values;  // that it leaves for a deposit, a reduction or an output
    bool wraps = false;          // it then brings the position into the box

    std::vector<NodeId> roots() const;
    std::vector<FieldId> sampled(const Graph& graph) const;
    // Its largest parts that are the same for all particles, which the host works out.
    std::vector<NodeId> arguments(const Graph& graph) const;
};

// Uniformly in the box. Each species has numbers of its own.
std::vector<ParticleStore> random_positions(Graph& graph, const Geometry& grid, int species);

// The leaves that some values need, other than through a reduction.
std::vector<ParticleLeaf> particle_leaves(const Graph& graph, std::span<const NodeId> values);

// Of a value that depends on particles.
int species_of(const Graph& graph, NodeId value);

// The same value, but one that depends on the species, so that a sum of it is over the particles.
NodeId of_each_particle(Graph& graph, NodeId value, int species);

bool reduces_particles(const Graph& graph, NodeId reduction);

}  // namespace larmor::acc
