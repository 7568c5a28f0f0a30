#include "acc/sema/particles.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acc/ir/rewrite.hpp"
#include "acc/ir/term.hpp"
#include "acc/sema/made_fields.hpp"
#include "acc/syntax/limits.hpp"

namespace larmor::acc {
namespace {

using LeafKind = ParticleLeaf::Kind;

// A state file has a group for each species, beside these.
constexpr std::array names_in_files{"x",         "y",          "z",        "fields", "case",
                                    "model",     "parameters", "run",      "widths", "weights",
                                    "cartesian", "particles",  "constants"};

Value add_variables(Equations& equations, int species, const std::string& name, bool is_vector) {
    std::vector<ParticleVariable>& variables = equations.species[species].variables;
    Value value{is_vector ? Type::vector : Type::number};
    for (int axis = 0; NodeId & node : value.nodes()) {
        node = ParticleLeaf{LeafKind::variable, species, static_cast<int>(variables.size())}.in(
            equations.graph);
        variables.push_back({name, is_vector ? std::optional(axis++) : std::nullopt});
    }
    return value;
}

Value add_species(Environment& environment, const Name& name) {
    Equations& equations = environment.equations;
    if (equations.geometry.is_curved()) {
        throw SourceError(
            name.at,
            fmt::format(
                "particles move in Cartesian coordinates, so '{}' can't be used on a {} grid",
                name.text, equations.geometry.coordinates_name()));
    }
    if (std::ranges::count(names_in_files, name.text) > 0 ||
        std::ranges::count(equations.species, name.text, &Species::name) > 0) {
        throw SourceError(
            name.at, fmt::format("a state file already has a '{}'; give the particles another name",
                                 name.text));
    }
    const auto species = static_cast<int>(equations.species.size());
    equations.species.push_back({name.text});
    for (const std::string& key : {std::string(), name.text}) {
        if (environment.sample_points.contains(key))
            equations.species.back().points = environment.sample_points.at(key);
    }
    add_variables(equations, species, "position", /*is_vector=*/true);
    return Value::number(ParticleLeaf{LeafKind::identity, species}.in(equations.graph));
}

int species_named(Expander& expander, const Name& name, const Module& module) {
    const Symbol& symbol = expander.choose(*module.find(NameKind::value, name), name);
    if (symbol.declaration->kind != Declaration::Kind::particles)
        throw SourceError(name.at, fmt::format("'{}' is not a species of particles", name.text));
    return species_of(expander.graph(), expander.value_of(symbol, name.at).node());
}

int species_argument(const BuiltinCall& call) {
    expect_numeric(call.arguments[0], call.name().text, call.at(0));
    const Value& named = call.arguments[1];
    const Node& node = call.graph[named.node()];
    if (named.type != Type::number || node.op != Op::particle ||
        ParticleLeaf::of(node).kind != LeafKind::identity) {
        throw SourceError(
            call.at(1),
            fmt::format("{0}() takes a value and a species of particles, as in {0}(1, dust)",
                        call.name().text));
    }
    return ParticleLeaf::of(node).species;
}

// A function of position needs no interpolation.
NodeId at_own_position(Equations& equations, NodeId value, int species) {
    Graph& graph = equations.graph;
    const Geometry& grid = equations.geometry;
    const auto replace = [&](NodeId id) -> std::optional<NodeId> {
        const Node node = graph[id];
        if (!node.depends_on(on_position)) return id;
        if (node.op != Op::index) return std::nullopt;
        const Term position{&graph, ParticleLeaf{LeafKind::variable, species, node.id}.in(graph)};
        const Term cells = (position - position.number(grid.origin.at(node.id))) /
                           position.number(grid.spacing(node.id));
        return (cells + position.number(static_cast<double>(node.offset[node.id]) - 0.5)).id;
    };
    return rewrite(graph, {&value, 1}, graph, {.replace = replace}).front();
}

bool is_formula_of_position(const Graph& graph, NodeId value) {
    const auto is_uniform = [&](NodeId id) { return !graph[id].depends_on(on_cell); };
    return !graph[value].depends_on(on_fields | on_random) &&
           std::ranges::none_of(reachable(graph, {&value, 1}, is_uniform), [&](NodeId id) {
               return graph[id].op == Op::table || graph[id].op == Op::partial_mean;
           });
}

void add_particle_term(Graph& graph, const Declaration& rule, ParticleVariable& variable,
                       NodeId term) {
    std::optional<NodeId>& sum =
        rule.kind == Declaration::Kind::next ? variable.next : variable.rate;
    if (rule.kind == Declaration::Kind::next && sum)
        throw SourceError(rule.name.at,
                          fmt::format("'{}' already has a next rule", rule.name.text));
    sum = graph.apply(rule.update == Update::subtract ? Op::sub : Op::add,
                      sum.value_or(graph.constant(0)), term);
}

}  // namespace

Value define_particle_name(Expander& expander, const Symbol& symbol) {
    const Name& name = symbol.declaration->name;
    Environment& environment = expander.environment();
    environment.need_geometry(name);
    const std::optional<Name> owner = name.owner();
    if (!owner) return add_species(environment, name);

    const int species = species_named(expander, *owner, *symbol.module);
    Graph& graph = expander.graph();
    const std::string part = name.part().text;
    if (symbol.declaration->kind == Declaration::Kind::particle_field) {
        if (environment.equations.species[species].variables.size() >= limits::fields)
            throw SourceError(
                name.at, fmt::format("particles may have at most {} variables", limits::fields));
        return add_variables(environment.equations, species, part, symbol.declaration->is_vector);
    }
    if (part != "position")
        return Value::number(
            ParticleLeaf{part == "id" ? LeafKind::identity : LeafKind::count, species}.in(graph));
    Value position{Type::vector};
    for (int axis = 0; axis < 3; ++axis)
        position.storage[axis] = ParticleLeaf{LeafKind::variable, species, axis}.in(graph);
    return position;
}

void add_particle_rule(Expander& expander, const Symbol& rule) {
    const Declaration& declared = *rule.declaration;
    const Name& name = declared.name;
    if (declared.kind != Declaration::Kind::ddt && declared.kind != Declaration::Kind::next)
        throw SourceError(name.at, "particles take 'ddt' and 'next' rules, and no others");
    Equations& equations = expander.environment().equations;
    Value target = expander.value_of(
        expander.choose(*rule.module->find(NameKind::value, name), name), name.at);
    if (declared.member) {
        expect_type(target, Type::vector, fmt::format("'{}'", name.text), name.at);
        target = target.component(axis_of(*declared.member));
    }
    const ParticleLeaf first = ParticleLeaf::of(equations.graph[target.node()]);
    if (first.kind != LeafKind::variable)
        throw SourceError(name.at, fmt::format("'{}' can't change", name.text));

    const std::string role = fmt::format("the rule for '{}'", name.text);
    const Value value = convert_to(equations.graph, expander.expand(*declared.value, *rule.module),
                                   target.type, role, declared.value->at);
    expect_species(equations, value, first.species, role, declared.value->at);
    for (int index = first.index; const NodeId term : value.nodes()) {
        if (declared.update == Update::set && declared.kind == Declaration::Kind::ddt &&
            !expander.environment().set_particle_rates.emplace(first.species, index).second)
            throw SourceError(
                name.at, fmt::format("'{}' already has a rule; add a term with '+='", name.text));
        add_particle_term(equations.graph, declared,
                          equations.species[first.species].variables[index++], term);
    }
}

void carry_particles_by_shear(Equations& equations) {
    Graph& graph = equations.graph;
    for (int number = 0; Species & species : equations.species) {
        const Term x{&graph, ParticleLeaf{LeafKind::variable, number++, 0}.in(graph)};
        std::optional<NodeId>& rate = species.variables[1].rate;
        rate = (Term{&graph, rate.value_or(graph.constant(0))} +
                x.number(equations.geometry.shear) * x)
                   .id;
    }
}

NodeId sample_at_particles(Environment& environment, NodeId value, int species, Location at) {
    Equations& equations = environment.equations;
    Graph& graph = equations.graph;
    if (!graph[value].depends_on(on_cell)) return value;
    if (is_formula_of_position(graph, value)) return at_own_position(equations, value, species);
    if (graph[value].op != Op::load || graph[value].offset != Int3{})
        value = made_field(equations, value, std::nullopt, at);
    const FieldId field = graph[value].id;
    if (equations.fields[field].shape.face_axis) {
        throw SourceError(at,
                          fmt::format("'{}' lies on faces; sample its value at the cells' centres",
                                      equations.fields[field].name));
    }
    return ParticleLeaf{LeafKind::sample, species, field, equations.species[species].points}.in(
        graph);
}

Value builtin_sample(const BuiltinCall& call) {
    const int species = species_argument(call);
    refuse_particles(call.graph, call.arguments[0], "what is sampled", call.at(0));
    return call.arguments[0].map([&](NodeId value) {
        return sample_at_particles(call.environment, value, species, call.at(0));
    });
}

Value builtin_deposit(const BuiltinCall& call) {
    const int species = species_argument(call);
    Equations& equations = call.environment.equations;
    expect_species(equations, call.arguments[0], species, "what is deposited", call.at(0));
    const Geometry& grid = equations.geometry;
    const Term weight{&call.graph, call.environment.metric.volume_weight(equations, on_position)};
    const Term volume = weight * weight.number(grid.spacing(0) * grid.spacing(1) * grid.spacing(2));
    return call.arguments[0].map([&](NodeId value) {
        if (call.graph.constant_value(value) == 0) return value;
        const Making making{.beyond_walls = Making::Ghosts::symmetric, .depositor = species};
        return (Term{&call.graph, made_field(equations, value, making, call.expression.at)} /
                volume)
            .id;
    });
}

Value builtin_rate_of(const BuiltinCall& call) {
    return call.arguments[0].map([&](NodeId id) {
        const Node node = call.graph[id];
        Environment& environment = call.environment;
        if (node.op == Op::load && node.offset == Int3{} && environment.rate_of_field &&
            !environment.equations.fields[node.id].is_aux())
            return environment.rate_of_field(node.id);
        ParticleLeaf leaf = ParticleLeaf::of(node);
        if (node.op != Op::particle || leaf.kind != LeafKind::variable)
            throw SourceError(
                call.at(0),
                "rate_of() takes a field or a variable of particles, as in rate_of(dust.velocity)");
        leaf.kind = LeafKind::rate;
        return leaf.in(call.graph);
    });
}

Value for_each_particle(Graph& graph, const Value& value) {
    const int species = particle_leaves(graph, value.nodes()).front().species;
    return value.map([&](NodeId node) { return of_each_particle(graph, node, species); });
}

void refuse_particles(const Graph& graph, const Value& value, std::string_view role, Location at) {
    if ((dependence_of(graph, value) & on_particles) == 0) return;
    throw SourceError(at,
                      fmt::format("{} can't have a value for each particle; bring that to the grid "
                                  "with deposit(), or take its mean(), sum(), min() or max()",
                                  role));
}

void refuse_stencil_of_particles(const Graph& graph, const Value& value, Location at) {
    if ((dependence_of(graph, value) & on_particles) == 0) return;
    throw SourceError(
        at,
        "a particle has no neighbours to shift or differentiate towards; differentiate on the grid "
        "first, as in sample(curl(u), dust)");
}

void refuse_mixture(const Equations& equations, const Value& value, Location at) {
    const unsigned dependence = dependence_of(equations.graph, value);
    if ((dependence & on_particles) == 0) return;
    const std::vector<ParticleLeaf> leaves = particle_leaves(equations.graph, value.nodes());
    expect_species(equations, value, leaves.front().species, "this expression", at);
}

void expect_species(const Equations& equations, const Value& value, int species,
                    std::string_view role, Location at) {
    const std::string& name = equations.species[species].name;
    if ((dependence_of(equations.graph, value) & on_cell) != 0) {
        throw SourceError(
            at, fmt::format("{0} has a value for each particle, so it can't use one of each cell; "
                            "write sample(..., {1}) for that, or {1}.position for x, y and z",
                            role, name));
    }
    for (const ParticleLeaf& leaf : particle_leaves(equations.graph, value.nodes())) {
        if (leaf.species == species) continue;
        throw SourceError(at, fmt::format("{} mixes the particles '{}' and '{}'; species meet only "
                                          "through deposit() and sample()",
                                          role, name, equations.species[leaf.species].name));
    }
}

}  // namespace larmor::acc
