#include "acc/sema/initial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "acc/ir/rewrite.hpp"
#include "acc/sema/faces.hpp"
#include "acc/sema/initial_lines.hpp"
#include "acc/sema/made_fields.hpp"
#include "acc/sema/particles.hpp"

namespace larmor::acc {
namespace {

struct InitialValue {
    NodeId node;
    Location at;
};

using InitialValues = std::map<FieldId, InitialValue>;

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
                                            const std::vector<std::string>& preset,
                                            const std::vector<std::string>& kept) {
    Equations& equations = expander.environment().equations;
    InitialValues values;
    for (const InitialLine& line :
         read_initial_lines(expander, case_module, table, over_file, kept)) {
        for (std::size_t i = 0; const FieldId field : line.fields)
            values[field] = {at_position_of(equations, field, line.value.storage[i++]), line.at};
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
