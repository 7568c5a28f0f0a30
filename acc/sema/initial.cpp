#include "acc/sema/initial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "acc/ir/rewrite.hpp"
#include "acc/sema/elaborate.hpp"
#include "acc/sema/faces.hpp"
#include "acc/sema/made_fields.hpp"
#include "acc/sema/name_check.hpp"
#include "acc/sema/particles.hpp"
#include "acc/syntax/parse.hpp"

namespace larmor::acc {
namespace {

struct InitialValue {
    NodeId node;
    Location at;
};

using InitialValues = std::map<FieldId, InitialValue>;

void read_initial_line(Expander& expander, const Declaration& line, const Module& module,
                       InitialValues& values) {
    const std::vector<FieldId> fields = fields_named(expander, line.name, module);
    check_names(*line.value, module);
    const ScopedValue<std::optional<RandomStreams>> noise(expander.environment().random,
                                                          RandomStreams{line.name.text});
    const std::string role = fmt::format("the initial value of '{}'", line.name.text);
    const Value value =
        convert_to(expander.graph(), expander.expand(*line.value, module),
                   fields.size() == 1 ? Type::number : Type::vector, role, line.value->at);
    refuse_particles(expander.graph(), value, role, line.value->at);
    if (is_constant(expander.graph(), value))
        expect_constant(expander.graph(), value, role, line.value->at);
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const NodeId node =
            at_position_of(expander.environment().equations, fields[i], value.storage[i]);
        if (!values.try_emplace(fields[i], InitialValue{node, line.value->at}).second) {
            throw SourceError(
                line.name.at,
                fmt::format("'{}' is set twice: once by itself, and once as part of a vector",
                            expander.environment().equations.fields[fields[i]].name));
        }
    }
}

bool uses_particles(const Equations& equations, NodeId value) {
    return std::ranges::any_of(reachable(equations.graph, {&value, 1}), [&](NodeId id) {
        const Node& node = equations.graph[id];
        if (node.op != Op::load) return node.op == Op::particle;
        const Field& field = equations.fields[node.id];
        return field.definition && ((field.making && field.making->depositor) ||
                                    uses_particles(equations, *field.definition));
    });
}

void refuse_use_of_particles(const Equations& equations, const InitialValue& value) {
    if (equations.species.empty() || !uses_particles(equations, value.node)) return;
    throw SourceError(
        value.at,
        "the fields are set before the particles are placed, so [initial] can't use those");
}

// Replaces each use of a field by that field's own initial value.
class FieldInliner {
public:
    FieldInliner(Equations& equations, const InitialValues& values,
                 const std::vector<std::string>& preset)
        : equations_(equations), values_(values), preset_(preset) {}

    NodeId value_of(FieldId field) {
        if (const auto known = inlined_.find(field); known != inlined_.end()) return known->second;
        const auto given = values_.find(field);
        if (given == values_.end()) return equations_.graph.constant(0);
        if (const std::string cycle = open_.cycle_to(field); !cycle.empty()) {
            throw SourceError(given->second.at,
                              "initial values depend on each other, in the cycle " + cycle);
        }
        const Trail<FieldId>::Step step(open_, field, equations_.fields[field].name);
        FieldNodes seen{{field, equations_.graph.constant(0)}};
        const NodeId result = replace_loads(given->second.node, seen);
        return inlined_[field] = result;
    }

private:
    using FieldNodes = std::map<FieldId, NodeId>;

    NodeId stand_in_for(FieldId id, FieldNodes& seen) {
        const Field field = equations_.fields[id];
        if (!field.definition) return value_of(id);
        const NodeId definition = replace_loads(*field.definition, seen);
        if (!field.making) return definition;
        return made_field(equations_, definition, field.making, values_.begin()->second.at);
    }

    // `seen` has what each field stands for in the line being read, where its own field is zero.
    NodeId replace_loads(NodeId root, FieldNodes& seen) {
        Graph& graph = equations_.graph;
        const auto replace = [&](NodeId id) -> std::optional<NodeId> {
            const Node load = graph[id];
            if (load.op != Op::load) return std::nullopt;
            if (std::ranges::count(preset_, equations_.fields[load.id].name) > 0) return id;
            if (!seen.contains(load.id)) seen.emplace(load.id, stand_in_for(load.id, seen));
            return graph.shift(seen.at(load.id), load.offset);
        };
        return rewrite(graph, std::span(&root, 1), graph, {.replace = replace}).front();
    }

    Equations& equations_;
    const InitialValues& values_;
    const std::vector<std::string>& preset_;
    FieldNodes inlined_;
    Trail<FieldId> open_;
};

}  // namespace

std::vector<Assignment> read_initial_values(Expander& expander, Module& case_module,
                                            const std::vector<Binding>& table, bool over_file,
                                            const std::vector<std::string>& preset) {
    InitialValues values;
    for (const Binding& binding : table) {
        read_initial_line(expander, parse_binding(binding, case_module.tree), case_module, values);
    }
    for (const auto& [field, value] : values)
        refuse_use_of_particles(expander.environment().equations, value);
    FieldInliner inliner(expander.environment().equations, values, preset);
    std::vector<Assignment> assignments;
    for (const auto& [field, value] : values) {
        assignments.push_back({field, over_file ? value.node : inliner.value_of(field)});
    }
    extend_to_upper_faces(expander.environment().equations, assignments);
    return assignments;
}

std::vector<ParticleStore> read_initial_particles(Expander& expander, const Symbol& line,
                                                  int species) {
    const Equations& equations = expander.environment().equations;
    const std::vector<ParticleVariable>& variables = equations.species[species].variables;
    const std::string& variable = line.declaration->name.text;
    const auto first = std::ranges::find(variables, variable, &ParticleVariable::name);
    const std::string name = equations.species[species].name + "." + variable;
    const std::string role = fmt::format("the initial value of '{}'", name);
    const Expression& expression = *line.declaration->value;

    const ScopedValue<std::optional<RandomStreams>> noise(
        expander.environment().random, RandomStreams{.field = name, .species = species});
    const Value value = convert_to(equations.graph, expander.expand(expression, *line.module),
                                   first->axis ? Type::vector : Type::number, role, expression.at);
    expect_species(equations, value, species, role, expression.at);
    if (is_constant(equations.graph, value))
        expect_constant(equations.graph, value, role, expression.at);
    for (const ParticleLeaf& leaf : particle_leaves(equations.graph, value.nodes())) {
        using Kind = ParticleLeaf::Kind;
        const bool needs_position =
            leaf.kind == Kind::sample || (leaf.kind == Kind::variable && leaf.index < 3);
        const bool needs_others =
            leaf.kind == Kind::rate || (leaf.kind == Kind::variable && leaf.index >= 3);
        if (needs_others || (needs_position && first == variables.begin())) {
            throw SourceError(expression.at,
                              fmt::format("{} uses what isn't set yet; the position comes first, "
                                          "and the other variables may use it and sample()",
                                          role));
        }
    }
    std::vector<ParticleStore> stores;
    for (auto index = static_cast<int>(first - variables.begin());
         const NodeId node : value.nodes())
        stores.push_back({index++, node});
    return stores;
}

}  // namespace larmor::acc
