#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "acc/ir/graph.hpp"
#include "acc/ir/particles.hpp"
#include "acc/ir/solve.hpp"
#include "acc/ir/time_scheme.hpp"
#include "acc/ir/wall.hpp"
#include "base/geometry.hpp"
#include "base/vector3.hpp"

namespace larmor::acc {

// Where a field has values.
struct FieldShape {
    std::array<bool, 3> varies{true, true, true};  // along each axis
    std::optional<int> face_axis;  // it lies on each cell's lower face across this axis
};

// The vector that a field is a component of.
struct FieldGroup {
    std::string name;
    int axis = 0;
};

// What the built-in solves and deposits say of an aux field that they need.
struct Making {
    enum class Ghosts : std::uint8_t { symmetric, antisymmetric, extrapolated };
    Ghosts beyond_walls;
    std::optional<SolveKind> solve;  // which turns the stored definition into its value
    std::optional<int> depositor;    // the species, for each particle of which it is defined
    bool is_for_stencils = false;    // a cell's own value is worked out where it is needed

    friend bool operator==(const Making&, const Making&) = default;
};

struct Field {
    std::string name;  // a vector's components are three fields: ux, uy, uz
    FieldShape shape;
    std::optional<FieldGroup> group;

    std::optional<NodeId> rate;        // the sum of its ddt rules
    std::optional<NodeId> next;        // replaces it once a step
    std::optional<NodeId> fix;         // replaces it after each substep
    std::optional<NodeId> kick;        // added to it at the end of each step
    std::optional<NodeId> definition;  // set for an aux field, which is no part of the state

    // Between walls a face field has a second field for the upper faces, and the two name each
    // other: see acc/sema/faces.hpp.
    std::optional<FieldId> upper, lower;

    bool is_scratch = false;    // holds what a mean is being taken of
    bool of_forcing = false;    // a file that lacks it leaves it zero
    bool is_time_mean = false;  // likewise, and a new run starts it at zero
    bool is_projected = false;  // by `fix v = solenoidal(v)`, which the first state gets too

    std::optional<Making> making;

    bool is_aux() const { return definition || is_scratch; }
    // It depends on other cells than those that its definition reads.
    bool is_global() const { return making && (making->solve || making->depositor); }
};

struct NamedNode {
    std::string name;
    NodeId node;
};

struct Assignment {
    FieldId field;
    NodeId value;
};

struct ForcedField {
    std::array<FieldId, 3> components;
    double speed;  // the speed that scales the force, such as the sound speed
};

// The wave vectors that the grid resolves between two values of |k|.
struct Shell {
    std::array<double, 2> bounds;
    std::vector<Vector3> vectors;
    double mean_k = 0;
};

// A number that is the same in every cell, and new in each step.
struct Draw {
    // A component of the shell's vector with this index, which may use earlier draws.
    struct Wave {
        std::size_t shell;
        NodeId index;
        int axis;
        friend bool operator==(const Wave&, const Wave&) = default;
    };
    std::uint32_t stream = 0;  // of a random number in [0, 1), unless it is a wave's
    std::optional<Wave> wave;
    friend bool operator==(const Draw&, const Draw&) = default;
};

// A `require` whose condition varies, and so is checked during the run.
struct Requirement {
    NodeId is_broken;  // 1 if it fails in any cell, and else 0
    std::string message;
    bool depends_on_fields;
};

// A checked model with its parameters filled in: all that the passes and the engine see of it.
struct Equations {
    Geometry geometry;
    Graph graph;
    std::vector<Field> fields;
    std::vector<Species> species;
    std::vector<NamedNode> diagnostics;  // these, like the next, don't depend on the cell
    std::optional<NodeId> time_step;     // the largest stable step
    std::optional<NodeId> source_step;   // the part of that limit which the source terms set
    std::vector<Requirement> requirements;
    TimeScheme scheme = TimeScheme::rk3;
    std::optional<ForcedField> forced;
    std::vector<Wall> walls;
    std::vector<Shell> shells;
    std::vector<std::size_t> forced_shells;  // those of the case's forcings, in order
    std::vector<Draw> draws;                 // the step's scalars from first_free_scalar on

    // For a pass to rewrite: the ddt, next and kick rules with the aux fields' definitions, and the
    // time step with the requirements.
    std::vector<NodeId*> rules();
    std::vector<NodeId*> limits();

    bool has_solves() const;
};

std::vector<NodeId> values_of(const std::vector<NodeId*>& places);

}  // namespace larmor::acc
