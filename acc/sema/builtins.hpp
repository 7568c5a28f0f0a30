#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "acc/ir/equations.hpp"
#include "acc/sema/metric.hpp"
#include "acc/sema/tables.hpp"
#include "acc/sema/value.hpp"

namespace larmor::acc {

// Names the streams of noise() and uniform() while one field's initial value is read.
struct RandomStreams {
    std::string field;
    int drawn = 0;
    std::optional<int> species;  // if the value is that of particles
};

// Set while a rule is read that acts once a step.
struct StepDraws {
    int forcing = 0;  // whose rule it is: see Module::forcing
    int uses = 0;     // by built-in functions
};

// The cell whose value a boundary condition is giving.
struct GhostCell {
    Side side;
    int layer = 1;
    bool staggered = false;  // it is a face parallel to the wall, which is itself layer 0
    int uses = 0;            // by built-in functions

    std::set<FieldId>
        overridden;  // fields that the case gives another condition than their default

    // The layer of the cell that holds it.
    int cell_layer() const { return layer + (staggered && side.sign > 0 ? 1 : 0); }
};

// A call of solenoidal().
struct ProjectionUse {
    std::array<NodeId, 3> vector, result;
    Location at;
};

// What built-in names read and change.
struct Environment {
    Equations equations;
    Metric metric;
    bool has_geometry = false;
    double courant = 0;
    std::optional<double> kf;
    std::optional<RandomStreams> random;
    std::optional<StepDraws> draws;
    std::optional<GhostCell> ghost;
    std::map<NodeId, Location> reductions;  // where the user last wrote each
    std::vector<ProjectionUse> projections;
    TableFiles tables;
    std::function<NodeId(FieldId)> rate_of_field;  // the sum of its ddt rules, as they are written
    std::vector<std::pair<NodeId, bool>> guards;   // the conditions of `?` under which this is read
    std::set<std::pair<int, int>> set_particle_rates;  // by species and variable, with '='
    // The points of a sample along each axis, by species. "" is for those that aren't named.
    std::map<std::string, int> sample_points;

    // Throws if `name` is used before the grid is known.
    void need_geometry(const Name& name) const;
};

struct Arity {
    std::size_t count = 0;
    bool or_more = false;
};

bool is_builtin_value(std::string_view name);
bool is_curved_coordinate(std::string_view name);  // r, theta or phi, which any other name hides
std::vector<std::string> builtin_value_names();
Value builtin_value(Environment& environment, const Name& name);

std::optional<Arity> builtin_arity(std::string_view name);  // nothing for an unknown function
std::vector<std::string> builtin_function_names();
Value call_builtin(Environment& environment, const Expression& call,
                   std::span<const Value> arguments);

// What joins the terms of `name(m in a..b, term)`.
std::optional<Op> range_operation(std::string_view name);

}  // namespace larmor::acc
