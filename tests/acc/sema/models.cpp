#include "models.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "acc/ir/evaluate.hpp"
#include "acc/ir/rewrite.hpp"
#include "support/temp_folder.hpp"

namespace larmor::acc {

Binding binding(const std::string& name, const std::string& text) {
    const std::string line = name + " = \"" + text + "\"";
    return {name,
            {"case.toml", 1, 1, line},
            {{text, {"case.toml", 1, static_cast<int>(name.size()) + 5, line}}}};
}

std::vector<Binding> bindings(const Lines& lines) {
    std::vector<Binding> all;
    for (const auto& [name, text] : lines) all.push_back(binding(name, text));
    return all;
}

Settings small_case(const Lines& parameters, const Lines& constants) {
    return {bindings(constants), bindings(parameters),
            Geometry{.cells = {8, 6, 4}, .size = {4, 6, 8}, .origin = {-1, 0, 10}}};
}

Model model_from(const std::string& text, const Settings& settings) {
    const TempFolder folder;
    folder.write("m.ac", text);
    return {{"m.ac", folder.path()}, settings};
}

const Field& field_named(Model& model, const std::string& name) {
    for (const Field& field : model.equations().fields) {
        if (field.name == name) return field;
    }
    throw std::out_of_range("no field " + name);
}

int count_operations(const Graph& graph, const std::vector<NodeId>& roots, Op op) {
    int count = 0;
    for (const NodeId node : reachable(graph, roots)) count += graph[node].op == op ? 1 : 0;
    return count;
}

Probe::Probe(Model& model, const Lines& initial) : model_(model) {
    for (const Assignment& line : model.initial_values(bindings(initial), false)) {
        initial_[line.field] = line.value;
    }
}

double Probe::at(NodeId root, Int3 cell) const {
    const Equations& equations = model_.equations();
    return evaluate(equations.graph, root, [&](NodeId, const Node& node) -> double {
        if (is_reduction(node.op)) return reduce(node);
        if (node.op == Op::scalar && node.id == time_scalar) return time;
        if (node.op == Op::index) return static_cast<double>((cell + node.offset)[node.id]);
        if (node.op != Op::load) throw std::logic_error("the probe has no value for this leaf");
        if (const auto definition = equations.fields[node.id].definition)
            return at(*definition, cell + node.offset);
        return initial_.contains(node.id) ? at(initial_.at(node.id), cell + node.offset) : 0;
    });
}

double Probe::reduce(const Node& reduction) const {
    const Int3 cells = model_.equations().geometry.cells;
    double sum = 0;
    double largest = -std::numeric_limits<double>::infinity();
    for (std::int64_t i = 0; i < cells.product(); ++i) {
        const double value =
            at(reduction.in[0], {i % cells.x, i / cells.x % cells.y, i / cells.x / cells.y});
        sum += value;
        largest = std::max(largest, value);
    }
    return reduction.op == Op::reduce_sum ? sum : largest;
}

double Probe::value(const std::string& expression, Int3 cell) {
    return at(model_.cell_values(binding("value", expression)).at(0).node, cell);
}

double Probe::rate(const std::string& field, Int3 cell) const {
    return at(field_named(model_, field).rate.value(), cell);
}

double Probe::diagnostic(const std::string& name) const {
    for (const NamedNode& column : model_.equations().diagnostics) {
        if (column.name == name) return at(column.node);
    }
    throw std::out_of_range("no diagnostic " + name);
}

}  // namespace larmor::acc
