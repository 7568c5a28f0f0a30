#pragma once

#include "acc/sema/builtin_call.hpp"
#include "acc/sema/expander.hpp"

namespace larmor::acc {

// The value of a name that `particles` or `field species.name` declares.
Value define_particle_name(Expander& expander, const Symbol& symbol);

// Adds a ddt or next rule whose name has a species in front.
void add_particle_rule(Expander& expander, const Symbol& rule);

// Under shear, positions are carried by the flow (0, S x, 0) too.
void carry_particles_by_shear(Equations& equations);

// A value of the cells at each particle of a species.
NodeId sample_at_particles(Environment& environment, NodeId value, int species, Location at);

Value builtin_sample(const BuiltinCall& call);
Value builtin_deposit(const BuiltinCall& call);
Value builtin_rate_of(const BuiltinCall& call);

// Makes all parts of a value depend on the particles that some of them do.
Value for_each_particle(Graph& graph, const Value& value);

// These throw at `at`: for a value of particles where `role` takes none, for one that mixes them
// with cells or with another species, and for one that isn't of this species or of the whole grid.
void refuse_particles(const Graph& graph, const Value& value, std::string_view role, Location at);
void refuse_mixture(const Equations& equations, const Value& value, Location at);
void expect_species(const Equations& equations, const Value& value, int species,
                    std::string_view role, Location at);

void refuse_stencil_of_particles(const Graph& graph, const Value& value, Location at);

}  // namespace larmor::acc
