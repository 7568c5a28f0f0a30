#include "acc/passes/source_terms.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "acc/ir/footprint.hpp"
#include "acc/ir/rewrite.hpp"

namespace larmor::acc {
namespace {

struct Multiple {
    double factor;
    NodeId base;
};

Multiple as_multiple(const Graph& graph, NodeId id) {
    for (Multiple found{1, id};;) {
        const Node& node = graph[found.base];
        if (node.op == Op::neg) {
            found = {-found.factor, node.in[0]};
            continue;
        }
        if (node.op != Op::mul) return found;
        const int constant = graph[node.in[0]].op == Op::constant ? 0 : 1;
        if (graph[node.in[constant]].op != Op::constant) return found;
        found = {found.factor * graph[node.in[constant]].value, node.in[1 - constant]};
    }
}

// A stencil's weights add up to zero only but for round-off, which folding alone would keep.
NodeId remake_cancelling(Graph& graph, const Node& node) {
    constexpr double round_off = 1e-11;
    if (node.op != Op::add && node.op != Op::sub) return remake(graph, node);
    const Multiple left = as_multiple(graph, node.in[0]), right = as_multiple(graph, node.in[1]);
    if (left.base != right.base) return remake(graph, node);
    const double sum = left.factor + (node.op == Op::add ? right.factor : -right.factor);
    const bool cancels = std::abs(sum) <= round_off * std::abs(left.factor);
    return graph.apply(Op::mul, graph.constant(cancels ? 0 : sum), left.base);
}

// Rewrites values for fields that are the same in all neighbours as in the cell itself.
class Uniform {
public:
    explicit Uniform(Equations& equations)
        : graph_(equations.graph), is_curved_(equations.geometry.is_curved()) {
        for (FieldId id = 0; const Field& field : equations.fields) {
            if (field.definition && !field.is_global()) aux_.emplace(id, of(*field.definition));
            ++id;
        }
    }

    NodeId of(NodeId value) {
        if (is_curved_) value = without_curvature(value);
        const auto replace = [&](NodeId id) -> std::optional<NodeId> {
            const Node node = graph_[id];
            if (!node.depends_on(on_fields | on_reductions)) return id;
            if (node.op != Op::load) return std::nullopt;
            if (!aux_.contains(node.id)) return graph_.load(node.id);
            const NodeId here = aux_.at(node.id);
            return graph_[here].depends_on(on_position) ? of(graph_.shift(here, node.offset))
                                                        : here;
        };
        return rewrite(graph_, {&value, 1}, graph_, {replace, remake_cancelling}).front();
    }

private:
    // What curvature adds to a derivative is part of it, and the model's own limit allows for that.
    NodeId without_curvature(NodeId value) {
        const auto replace = [&](NodeId id) -> std::optional<NodeId> {
            if (graph_[id].op != Op::table || !graph_.table_of(graph_[id])->is_curvature)
                return std::nullopt;
            return graph_.constant(0);
        };
        return rewrite(graph_, {&value, 1}, graph_, {.replace = replace}).front();
    }

    Graph& graph_;
    bool is_curved_;
    std::map<FieldId, NodeId> aux_;
};

// As a function of the fields. An exponential is of something linear, times anything without them.
enum class Form { constant, linear, exponential, polynomial, irregular };

Form form_of(const Node& node, Form a, Form b) {
    if (!node.depends_on(on_fields | on_reductions)) return Form::constant;
    if (node.op == Op::load) return Form::linear;
    if (std::max(a, b) == Form::constant && node.op != Op::select) return Form::constant;
    if (a == Form::irregular || b == Form::irregular) return Form::irregular;
    const Form higher = std::max(a, b);
    const bool both_scale = higher == Form::exponential && std::min(a, b) != Form::linear;
    const Form product = std::min(a, b) == Form::constant || both_scale ? higher : Form::polynomial;
    switch (node.op) {
        case Op::neg:
        case Op::reduce_sum:
        case Op::partial_mean: return a;
        case Op::add:
        case Op::sub: return higher == Form::linear ? higher : Form::polynomial;
        case Op::mul: return product;
        case Op::div:
            return b == Form::constant || b == Form::exponential ? product : Form::irregular;
        case Op::exp:
            return a == Form::linear && !node.depends_on(on_scalars) ? Form::exponential
                                                                     : Form::irregular;
        case Op::log: return a == Form::exponential ? Form::linear : Form::irregular;
        case Op::sqrt:
        case Op::pow: return a == Form::exponential && b == Form::constant ? a : Form::irregular;
        default: return Form::irregular;
    }
}

std::map<NodeId, Form> forms_within(const Graph& graph, NodeId term) {
    std::map<NodeId, Form> forms{{-1, Form::constant}};
    for (const NodeId id : reachable(graph, {&term, 1})) {
        const Node& node = graph[id];
        forms[id] = form_of(node, forms.at(node.in[0]), forms.at(node.in[1]));
    }
    return forms;
}

}  // namespace

std::vector<SourceTerm> source_terms(Equations& equations) {
    Uniform uniform(equations);
    std::vector<SourceTerm> sources;
    for (FieldId id = 0; id < std::ssize(equations.fields); ++id) {
        const std::optional<NodeId> rate = equations.fields[id].rate;
        if (!rate) continue;
        const NodeId term = uniform.of(*rate);
        sources.push_back(
            {id, term, forms_within(equations.graph, term).at(term) != Form::irregular});
    }
    return sources;
}

bool is_logarithmic(const Graph& graph, const SourceTerm& source) {
    return std::ranges::any_of(forms_within(graph, source.term), [&](const auto& entry) {
        const auto [id, form] = entry;
        return form == Form::exponential && footprint_of(graph, {&id, 1}).contains(source.field);
    });
}

}  // namespace larmor::acc
