#include <fmt/core.h>

#include <algorithm>

#include "acc/ir/rewrite.hpp"
#include "acc/sema/expander.hpp"
#include "acc/sema/particles.hpp"
#include "acc/syntax/limits.hpp"

namespace larmor::acc {
namespace {

std::string setting_key(const Symbol& parameter) {
    const int forcing = parameter.module->forcing;
    return (forcing == 0 ? "" : fmt::format("{}.", forcing)) + parameter.declaration->name.text;
}

}  // namespace

bool Expander::is_taken(const Branch* branch, const Module& module) {
    if (branch == nullptr) return true;
    const ScopedValue deeper(depth_, depth_ + 1);
    if (!is_taken(branch->outer, module)) return false;

    const Expression& condition = *branch->condition;
    const auto [entry, is_new] = conditions_.try_emplace(&condition);
    if (is_new) {
        const Value value = expand(condition, module);
        expect_type(value, Type::condition, "what follows 'if'", condition.at);
        entry->second = expect_constant(graph(), value, "what follows 'if'", condition.at) != 0;
    } else if (!entry->second) {
        throw SourceError(condition.at,
                          "this condition depends on a declaration that stands under it");
    }
    return entry->second == branch->taken_when;
}

const Symbol* Expander::active_among(const Alternatives& alternatives, const std::string& name) {
    if (const auto known = chosen_.find(&alternatives); known != chosen_.end())
        return known->second;
    const Symbol* active = nullptr;
    for (const Symbol& symbol : alternatives) {
        if (!is_active(symbol)) continue;
        if (active != nullptr) refuse_duplicate(name, *active, symbol.declaration->name.at);
        active = &symbol;
    }
    return chosen_[&alternatives] = active;
}

const Symbol& Expander::choose(const Alternatives& alternatives, const Name& use) {
    if (const Symbol* active = active_among(alternatives, use.text)) return *active;
    const Symbol& symbol = alternatives.front();
    const Branch* branch = symbol.declaration->branch;
    while (!is_taken(branch->outer, *symbol.module)) branch = branch->outer;
    throw AbsentName(use.at, fmt::format("'{}' exists only when '{}' is {} ({})", use.text,
                                         branch->condition_text, branch->taken_when,
                                         symbol.declaration->name.at.file_and_line()));
}

void Expander::give(const Symbol& parameter, const Symbol& setting) {
    given_.try_emplace(setting_key(parameter), setting);
}

const Symbol* Expander::given(const Symbol& parameter) const {
    if (parameter.declaration->kind != Declaration::Kind::param) return nullptr;
    const auto found = given_.find(setting_key(parameter));
    return found == given_.end() ? nullptr : &found->second;
}

Value Expander::value_of(const Symbol& symbol, Location use) {
    const Declaration& declaration = *symbol.declaration;
    auto known = values_.find(&declaration);
    if (known == values_.end()) {
        if (declaration.kind == Declaration::Kind::field ||
            declaration.kind == Declaration::Kind::aux) {
            environment_.need_geometry({declaration.name.text, use});
        }
        if (const std::string cycle = being_defined_.cycle_to(&declaration); !cycle.empty()) {
            throw SourceError(use, fmt::format("'{}' depends on itself, in the cycle {}",
                                               declaration.name.text, cycle));
        }
        const Trail<const Declaration*>::Step step(being_defined_, &declaration,
                                                   declaration.name.text);
        const ScopedValue<std::optional<RandomStreams>> no_noise(environment_.random, std::nullopt);
        const ScopedValue<std::optional<GhostCell>> no_ghost(environment_.ghost, std::nullopt);
        const ScopedValue<std::optional<StepDraws>> no_draws(environment_.draws, std::nullopt);
        const ScopedValue no_guards(environment_.guards, {});
        known = values_.emplace(&declaration, define(symbol)).first;
    }
    return symbol.axis < 0 ? known->second : known->second.component(symbol.axis);
}

Value Expander::define(const Symbol& symbol) {
    const Declaration& declaration = *symbol.declaration;
    switch (declaration.kind) {
        case Declaration::Kind::param: return define_parameter(symbol);
        case Declaration::Kind::aux: return define_aux(symbol);
        case Declaration::Kind::particles:
        case Declaration::Kind::particle_field: return define_particle_name(*this, symbol);
        case Declaration::Kind::field: {
            if (!declaration.is_vector) return Value::number(add_field(symbol, -1, std::nullopt));
            Value vector{Type::vector};
            for (int axis = 0; axis < 3; ++axis)
                vector.storage[axis] = add_field(symbol, axis, std::nullopt);
            return vector;
        }
        default: return expand(*declaration.value, *symbol.module);
    }
}

Value Expander::define_parameter(const Symbol& symbol) {
    const Symbol* setting = given(symbol);
    const Symbol& source = setting != nullptr ? *setting : symbol;
    const Value value = expand(*source.declaration->value, *source.module);
    if (symbol.declaration->is_const || is_constant(graph(), value)) {
        expect_constant(graph(), value,
                        fmt::format("the parameter '{}'", symbol.declaration->name.text),
                        source.declaration->value->at);
    }
    return value;
}

Value Expander::define_aux(const Symbol& symbol) {
    const Declaration& declaration = *symbol.declaration;
    const Location at = declaration.value->at;
    const std::string role = fmt::format("the aux field '{}'", declaration.name.text);
    Value value = expand(*declaration.value, *symbol.module);
    refuse_particles(graph(), value, role, at);
    const bool is_vector = declaration.is_vector || value.type == Type::vector;
    value = convert_to(graph(), value, is_vector ? Type::vector : Type::number, role, at);
    for (int axis = 0; NodeId & node : value.nodes()) {
        // What is the same in every cell needs no storage, and can go on folding.
        if (graph()[node].depends_on(on_cell))
            node = add_field(symbol, is_vector ? axis : -1, node);
        ++axis;
    }
    return value;
}

NodeId Expander::add_field(const Symbol& symbol, int axis, std::optional<NodeId> definition) {
    const Declaration& declaration = *symbol.declaration;
    std::vector<Field>& fields = environment_.equations.fields;
    const std::string whole = symbol.module->outer_name(declaration.name.text);
    const std::string name = axis >= 0 ? whole + axis_name(axis) : whole;
    if (std::any_of(fields.begin(), fields.end(),
                    [&](const Field& field) { return field.name == name; })) {
        throw SourceError(
            declaration.name.at,
            fmt::format("another field is already stored as '{}'; choose another name", name));
    }
    if (fields.size() >= limits::fields) {
        throw SourceError(declaration.name.at,
                          fmt::format("a model may have at most {} fields, counting components and "
                                      "aux fields",
                                      limits::fields));
    }
    fields.push_back(
        {.name = name, .definition = definition, .of_forcing = symbol.module->forcing != 0});
    for (int along = 0; along < 3; ++along) {
        fields.back().shape.varies.at(along) = graph().cells()[along] > 1;
    }
    if (axis >= 0) fields.back().group = {whole, axis};
    if (declaration.on_faces) fields.back().shape.face_axis = axis;
    return graph().load(static_cast<FieldId>(fields.size() - 1));
}

void Expander::refuse_reductions(const Value& value, std::string_view role, Location at) const {
    const Graph& graph = environment_.equations.graph;
    if ((dependence_of(graph, value) & on_reductions) == 0) return;
    for (const NodeId node : reachable(graph, value.nodes())) {
        const auto written = environment_.reductions.find(node);
        if (is_reduction(graph[node].op) && written != environment_.reductions.end())
            at = written->second;
    }
    throw SourceError(at, fmt::format("{} cannot use a mean or another reduction over the grid, "
                                      "since those are taken after the ghost cells are filled",
                                      role));
}

}  // namespace larmor::acc
