#include "acc/sema/diagnostics.hpp"
#include "acc/sema/particles.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larmor::acc {

std::vector<NamedNode> named_components(const Value& value, const std::string& name, Location at) {
    if (value.type != Type::vector) {
        expect_type(value, Type::number, fmt::format("'{}', unless it is a vector,", name), at);
        return {{name, value.node()}};
    }
    return {{name + 'x', value.storage[0]},
            {name + 'y', value.storage[1]},
            {name + 'z', value.storage[2]}};
}

std::vector<NamedNode> diagnostic_columns(Expander& expander, const Symbol& diagnostic) {
    const Name& name = diagnostic.declaration->name;
    if (name.text == "step" || name.text == "t" || name.text == "dt") {
        throw SourceError(
            name.at,
            fmt::format("the series already has a column '{}'; choose another name", name.text));
    }
    const Location at = diagnostic.declaration->value->at;
    const Value value = expander.value_of(diagnostic, name.at);
    expect_whole_grid(expander.graph(), value, fmt::format("the diagnostic '{}'", name.text), at);
    return named_components(value, name.text, at);
}

std::vector<NamedNode> read_reports(Expander& expander, const LoadedModel& model) {
    std::vector<NamedNode> reports;
    for (const Symbol& symbol : model.declarations(Declaration::Kind::report)) {
        if (!expander.is_active(symbol)) continue;
        const std::string& name = symbol.declaration->name.text;
        const Expression& expression = *symbol.declaration->value;
        const Value value = expander.expand(expression, *symbol.module);
        const std::string role = fmt::format("the report '{}'", name);
        expect_type(value, Type::number, role, expression.at);
        expect_whole_grid(expander.graph(), value, role, expression.at);
        const auto same = std::ranges::find(reports, name, &NamedNode::name);
        (same == reports.end() ? reports.emplace_back() : *same) = NamedNode{name, value.node()};
    }
    return reports;
}

void expect_whole_grid(const Graph& graph, const Value& value, std::string_view role, Location at) {
    refuse_particles(graph, value, role, at);
    if ((dependence_of(graph, value) & on_cell) == 0) return;
    throw SourceError(at,
                      fmt::format("{} differs from cell to cell; reduce it with mean, rms, sum, "
                                  "min or max",
                                  role));
}

}  // namespace larmor::acc
