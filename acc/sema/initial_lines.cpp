#include "acc/sema/initial_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "acc/ir/rewrite.hpp"
#include "acc/sema/elaborate.hpp"
#include "acc/sema/name_check.hpp"
#include "acc/sema/particles.hpp"
#include "acc/syntax/parse.hpp"

namespace larmor::acc {
namespace {

bool names_the_state(const Equations& equations, const std::string& name) {
    return std::ranges::any_of(equations.fields, [&](const Field& field) {
        return !field.is_aux() &&
               (field.name == name || (field.group && field.group->name == name));
    });
}

InitialLine line_for(Expander& expander, const Name& name, const Module& module) {
    const Equations& equations = expander.environment().equations;
    const std::string ending = "_given_" + name.text;
    for (const std::string& function : module.visible_names(NameKind::function)) {
        if (!function.ends_with(ending) || names_the_state(equations, name.text)) continue;
        const Name field{function.substr(0, function.size() - ending.size()), name.at};
        const Symbol* conversion =
            expander.active_among(*module.find(NameKind::function, {function, name.at}), function);
        if (conversion != nullptr && conversion->declaration->arguments.size() == 1 &&
            names_the_state(equations, field.text))
            return {name, fields_named(expander, field, module), conversion};
    }
    return {name, fields_named(expander, name, module)};
}

InitialLine read_initial_line(Expander& expander, const Declaration& declaration,
                              const Module& module) {
    InitialLine line = line_for(expander, declaration.name, module);
    line.at = declaration.value->at;
    check_names(*declaration.value, module);
    const ScopedValue<std::optional<RandomStreams>> noise(expander.environment().random,
                                                          RandomStreams{line.name.text});
    const std::string role = fmt::format("the initial value of '{}'", line.name.text);
    line.value = convert_to(expander.graph(), expander.expand(*declaration.value, module),
                            line.fields.size() == 1 ? Type::number : Type::vector, role, line.at);
    refuse_particles(expander.graph(), line.value, role, line.at);
    if (is_constant(expander.graph(), line.value))
        expect_constant(expander.graph(), line.value, role, line.at);
    return line;
}

void refuse_repeated_fields(const Equations& equations, const std::vector<InitialLine>& lines) {
    std::map<FieldId, const InitialLine*> setters;
    for (const InitialLine& line : lines) {
        for (const FieldId field : line.fields) {
            const InitialLine& first = *setters.try_emplace(field, &line).first->second;
            if (&first == &line) continue;
            const std::string& name = equations.fields[field].name;
            throw SourceError(
                line.name.at,
                first.conversion != nullptr || line.conversion != nullptr
                    ? fmt::format("'{}' is set twice, by '{}' and by '{}'; remove one", name,
                                  first.name.text, line.name.text)
                    : fmt::format("'{}' is set twice: once by itself, and once as part of a vector",
                                  name));
        }
    }
}

Value with_replaced(Graph& graph, const Value& value,
                    const std::function<std::optional<NodeId>(NodeId)>& replace) {
    return value.map([&](NodeId root) {
        return rewrite(graph, {&root, 1}, graph, {.replace = replace}).front();
    });
}

// So that rho = "1 / T" means the T that is given, which doesn't depend on the density.
void use_given_quantities(Expander& expander, const Module& module,
                          std::vector<InitialLine>& lines) {
    for (const InitialLine& given : lines) {
        const Alternatives* named = module.find(NameKind::value, given.name);
        if (given.conversion == nullptr || named == nullptr || given.value.has_components())
            continue;
        const NodeId quantity =
            expander.value_of(expander.choose(*named, given.name), given.at).node();
        if (!expander.graph()[quantity].depends_on(on_fields)) continue;
        for (InitialLine& line : lines) {
            if (&line == &given) continue;
            line.value = with_replaced(expander.graph(), line.value, [&](NodeId id) {
                return id == quantity ? std::optional(given.value.node()) : std::nullopt;
            });
        }
    }
}

// Over a file, the user's expression reads the file's fields, but the conversion the new ones.
class Converter {
public:
    Converter(Expander& expander, const std::vector<InitialLine>& lines, bool over_file)
        : expander_(expander), graph_(expander.graph()), lines_(lines), over_file_(over_file) {}

    Value fields_of(const InitialLine& line) {
        if (line.conversion == nullptr) return line.value;
        if (const std::string cycle = open_.cycle_to(&line); !cycle.empty())
            throw SourceError(line.at,
                              "initial values depend on each other, in the cycle " + cycle);
        const Trail<const InitialLine*>::Step step(open_, &line, line.name.text);
        Value stand_in = line.value;
        for (int slot = 0; NodeId & node : stand_in.nodes()) node = graph_.scalar(--slot);
        const Expression& formula = *line.conversion->declaration->value;
        const Value converted =
            convert_to(graph_, expander_.expand_within(*line.conversion, formula, {stand_in}),
                       line.value.type, "the field that this gives", formula.at);
        return with_replaced(graph_, converted, [&](NodeId id) -> std::optional<NodeId> {
            const Node node = graph_[id];
            if (node.op == Op::scalar && node.id < 0) return line.value.storage.at(-1 - node.id);
            return over_file_ && node.op == Op::load ? new_value(node, line) : std::nullopt;
        });
    }

private:
    std::optional<NodeId> new_value(const Node& load, const InitialLine& asking) {
        for (const InitialLine& line : lines_) {
            const auto found = std::ranges::find(line.fields, load.id);
            if (found != line.fields.end() && &line != &asking)
                return graph_.shift(fields_of(line).storage.at(found - line.fields.begin()),
                                    load.offset);
        }
        return std::nullopt;
    }

    Expander& expander_;
    Graph& graph_;
    const std::vector<InitialLine>& lines_;
    bool over_file_;
    Trail<const InitialLine*> open_;
};

}  // namespace

std::vector<FieldId> fields_set_by(Expander& expander, Module& case_module, const Binding& line) {
    return line_for(expander, parse_binding(line, case_module.tree).name, case_module).fields;
}

std::vector<InitialLine> read_initial_lines(Expander& expander, Module& case_module,
                                            const std::vector<Binding>& table, bool over_file,
                                            const std::vector<std::string>& kept) {
    const Equations& equations = expander.environment().equations;
    std::vector<InitialLine> lines;
    lines.reserve(table.size());
    for (const Binding& binding : table)
        lines.push_back(
            read_initial_line(expander, parse_binding(binding, case_module.tree), case_module));
    refuse_repeated_fields(equations, lines);
    const auto is_kept = [&](FieldId field) {
        return std::ranges::count(kept, equations.fields[field].name) > 0;
    };
    std::erase_if(
        lines, [&](const InitialLine& line) { return std::ranges::all_of(line.fields, is_kept); });
    if (!over_file) use_given_quantities(expander, case_module, lines);

    Converter converter(expander, lines, over_file);
    std::vector<InitialLine> converted = lines;
    for (std::size_t i = 0; i < lines.size(); ++i)
        converted[i].value = converter.fields_of(lines[i]);
    return converted;
}

}  // namespace larmor::acc
