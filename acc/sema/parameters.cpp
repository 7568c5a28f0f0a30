#include "acc/sema/parameters.hpp"
#include "acc/ir/footprint.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acc/ir/estimate.hpp"
#include "acc/ir/rewrite.hpp"
#include "acc/sema/name_check.hpp"
#include "acc/syntax/parse.hpp"
#include "base/text.hpp"

namespace larmor::acc {
namespace {

[[noreturn]] void refuse_parameter(const Binding& binding, const std::vector<std::string>& names) {
    std::string advice = suggestion(binding.name, names);
    if (advice.empty()) {
        for (const std::string& name : names)
            advice += (advice.empty() ? "; the model has " : ", ") + name;
        advice += "; names of your own go under [constants]";
    }
    throw InputError(binding.place, fmt::format("unknown parameter '{}'{}", binding.name, advice));
}

void collect_parameters(Expander& expander, const Expression& expression, const Module& module,
                        std::vector<const Symbol*>& found) {
    for (const Expression* operand : expression.operands)
        collect_parameters(expander, *operand, module, found);
    if (expression.kind != Expression::Kind::name) return;
    const Alternatives* alternatives = module.find(NameKind::value, expression.name);
    const Symbol* symbol = alternatives == nullptr
                               ? nullptr
                               : expander.active_among(*alternatives, expression.name.text);
    if (symbol != nullptr && symbol->declaration->kind == Declaration::Kind::param &&
        std::find(found.begin(), found.end(), symbol) == found.end()) {
        found.push_back(symbol);
    }
}

// Points at the first parameter of the condition that the case sets, or else at the condition.
[[noreturn]] void refuse_requirement(Expander& expander, const Symbol& check) {
    std::vector<const Symbol*> parameters;
    collect_parameters(expander, *check.declaration->value, *check.module, parameters);
    std::optional<Location> at;
    std::string values;
    for (const Symbol* parameter : parameters) {
        values += fmt::format("{} = {}: ", parameter->declaration->name.text,
                              parameter_text(expander, *parameter));
        if (parameter != parameters.back()) values[values.size() - 2] = ',';
        const Symbol* setting = expander.given(*parameter);
        if (!at && setting != nullptr) at = setting->declaration->value->at;
    }
    if (!at && check.module->forcing != 0) at = check.module->asked_at;
    throw SourceError(at.value_or(check.declaration->value->at), values + check.declaration->text);
}

void add_requirement(Equations& equations, NodeId holds, const std::string& message) {
    Graph& graph = equations.graph;
    NodeId is_broken = graph.apply(Op::select, holds, graph.constant(0), graph.constant(1));
    if (graph[holds].depends_on(on_cell | on_particles))
        is_broken = graph.apply(Op::reduce_max, is_broken);
    const bool depends_on_fields = std::ranges::any_of(
        reachable(graph, {&holds, 1}),
        [&](NodeId id) { return graph[id].depends_on(on_fields | on_particles); });
    equations.requirements.push_back({is_broken, message, depends_on_fields});
}

}  // namespace

std::map<std::string, Symbol> bind_parameters(const std::vector<Binding>& bindings,
                                              const LoadedModel& model, Module& case_module) {
    std::vector<std::string> names;
    std::map<std::string, Symbol> declared;
    for (const Symbol& parameter : model.declarations(Declaration::Kind::param)) {
        if (parameter.module->forcing != 0) continue;
        const Name& name = parameter.declaration->name;
        const auto [first, is_new] = declared.emplace(name.text, parameter);
        if (is_new) names.push_back(name.text);
        if (first->second.module != parameter.module)
            refuse_duplicate(name.text, first->second, name.at);
    }
    std::map<std::string, Symbol> given;
    for (const Binding& binding : bindings) {
        if (!declared.contains(binding.name)) refuse_parameter(binding, names);
        const Declaration& setting = parse_binding(binding, case_module.tree);
        check_names(*setting.value, case_module);
        given[binding.name] = {&setting, &case_module};
    }
    return given;
}

void check_parameter(Expander& expander, const Symbol& parameter) {
    const Declaration& declaration = *parameter.declaration;
    const Value value = expander.value_of(parameter, declaration.name.at);
    if (const Symbol* setting = expander.given(parameter)) {
        expect_type(value, expander.expand(*declaration.value, *parameter.module).type,
                    fmt::format("the parameter '{}'", declaration.name.text),
                    setting->declaration->value->at);
    }
}

std::string parameter_text(Expander& expander, const Symbol& parameter) {
    const Value value = expander.value_of(parameter, parameter.declaration->name.at);
    if (is_constant(expander.graph(), value)) return constant_text(expander.graph(), value);
    const Symbol* setting = expander.given(parameter);
    return (setting != nullptr ? *setting : parameter).declaration->text;
}

std::vector<std::string> run_checks(Expander& expander, const LoadedModel& model) {
    std::vector<std::string> warnings;
    for (const Symbol& check : model.declarations()) {
        const Declaration& declaration = *check.declaration;
        const bool is_warning = declaration.kind == Declaration::Kind::warn;
        if (!is_warning && declaration.kind != Declaration::Kind::require) continue;
        if (!expander.is_active(check)) continue;
        const Value value = expander.expand(*declaration.value, *check.module);
        expect_type(value, Type::condition, fmt::format("what follows '{}'", declaration.name.text),
                    declaration.value->at);
        const auto holds = expander.graph().constant_value(value.node());
        if (is_warning && estimate_from_positions(expander.graph(), value.node()) == 1)
            warnings.push_back(declaration.text);
        if (!is_warning && holds == 0) refuse_requirement(expander, check);
        if (!is_warning && !holds)
            add_requirement(expander.environment().equations, value.node(), declaration.text);
    }
    return warnings;
}

}  // namespace larmor::acc
