#include "run/stepping/prescribed.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "acc/ir/rewrite.hpp"
#include "run/stepping/sample_cells.hpp"

namespace larmor {
namespace {

using acc::Node;
using acc::NodeId;
using acc::Op;

// Of a function's size. For a sine it allows 0.7 radians a step at third order, and 0.15 at second.
constexpr double resolving_tolerance = 3e-3;
constexpr double jump_fraction = 1e-6;
constexpr double slow_change = 0.05;
constexpr unsigned on_state = acc::on_fields | acc::on_reductions | acc::on_particles;

// The nodes of some values, with those of the aux fields that they read.
std::vector<NodeId> nodes_beneath(const acc::Equations& equations, std::vector<NodeId> roots) {
    for (std::set<acc::FieldId> added;;) {
        const std::size_t before = roots.size();
        std::vector<NodeId> nodes = acc::reachable(equations.graph, roots);
        for (const NodeId id : nodes) {
            const Node& node = equations.graph[id];
            if (node.op != Op::load || !added.insert(node.id).second) continue;
            if (const auto& definition = equations.fields[node.id].definition)
                roots.push_back(*definition);
        }
        if (roots.size() == before) return nodes;
    }
}

std::vector<NodeId> all_that_drives(const acc::Equations& equations) {
    std::vector<NodeId> roots;
    if (equations.time_step) roots.push_back(*equations.time_step);
    for (const acc::Field& field : equations.fields) {
        if (field.rate) roots.push_back(*field.rate);
    }
    for (const acc::Species& species : equations.species) {
        for (const acc::ParticleVariable& variable : species.variables) {
            if (variable.rate) roots.push_back(*variable.rate);
        }
    }
    for (const acc::Wall& wall : equations.walls) {
        for (const auto& [field, value] : wall.layers.at(0)) roots.push_back(value);
    }
    return nodes_beneath(equations, roots);
}

// `nodes` come after their operands.
std::set<NodeId> prescribed_among(const acc::Graph& graph, const std::vector<NodeId>& nodes) {
    std::set<NodeId> found;
    for (const NodeId id : nodes) {
        const Node& node = graph[id];
        const bool is_time = node.op == Op::scalar && node.id == acc::time_scalar;
        const auto is_found = [&](NodeId operand) { return found.contains(operand); };
        if (!node.depends_on(on_state) &&
            (is_time || std::ranges::any_of(node.operands(), is_found))) {
            found.insert(id);
        }
    }
    return found;
}

// The others are resolved if their operands are.
bool is_nonlinear(const Node& node, const std::set<NodeId>& prescribed) {
    if (node.op == Op::mul)
        return prescribed.contains(node.in[0]) && prescribed.contains(node.in[1]);
    if (node.op == Op::div) return prescribed.contains(node.in[1]);
    return node.op > Op::select;
}

// What a pulse is made from: the argument of an even function, or the difference of what is
// compared.
std::optional<acc::Evaluator> offsets_within(acc::Graph graph,
                                             const std::vector<NodeId>& functions) {
    std::vector<NodeId> offsets;
    for (const NodeId id : functions) {
        const Op op = graph[id].op;
        const auto [a, b, c] = graph[id].in;
        if (op == Op::cosh || op == Op::abs || (op == Op::mul && a == b)) offsets.push_back(a);
        if (op == Op::less || op == Op::less_equal || (op >= Op::min && op <= Op::greater))
            offsets.push_back(graph.apply(Op::sub, a, b));
    }
    if (offsets.empty()) return std::nullopt;
    return acc::Evaluator(graph, offsets);
}

bool is_step(Op op) { return acc::is_condition(op) || op == Op::floor || op == Op::ceil; }

// Powers, and exponentials of sums of fields, change gradually in a step that they limit.
bool may_jump_with_the_state(const acc::Graph& graph, const Node& node) {
    if (!node.depends_on(on_state)) return false;
    const bool only_tests_for_infinity =
        node.op == Op::less && std::isinf(graph.constant_value(node.in[1]).value_or(0));
    if (only_tests_for_infinity) return false;
    if (node.op != Op::exp) return is_step(node.op) || node.op >= Op::sin;
    const auto is_a_base = [&](NodeId id) { return graph[id].op == Op::log; };
    return std::ranges::any_of(acc::reachable(graph, node.operands(), is_a_base), [&](NodeId id) {
        const Node& part = graph[id];
        const auto varies = [&](NodeId operand) { return graph[operand].depends_on(on_state); };
        return (part.op == Op::div && varies(part.in[1])) ||
               (part.op == Op::mul && varies(part.in[0]) && varies(part.in[1]));
    });
}

bool is_replaced_in_jumps(const acc::Equations& equations, acc::FieldId field) {
    const std::optional<NodeId>& next = equations.fields[field].next;
    return next && std::ranges::any_of(nodes_beneath(equations, {*next}), [&](NodeId id) {
               const Node& node = equations.graph[id];
               return is_step(node.op) && node.depends_on(on_state | acc::on_scalars);
           });
}

}  // namespace

Prescribed::Prescribed(const acc::Equations& equations, double start)
    : start_(start), is_second_order_(equations.scheme == acc::TimeScheme::ssp_rk2) {
    const acc::Graph& graph = equations.graph;
    const std::set<NodeId> prescribed = prescribed_among(graph, all_that_drives(equations));
    std::vector<NodeId> functions;
    for (const NodeId id : prescribed) {
        if (!is_nonlinear(graph[id], prescribed)) continue;
        functions.push_back(id);
        is_front_.push_back(is_step(graph[id].op));
        if (graph[id].depends_on(acc::on_position)) cells_ = sample_cells(graph.cells());
    }
    if (!functions.empty()) functions_.emplace(graph, functions);
    if (!functions.empty()) offsets_ = offsets_within(graph, functions);
    if (!equations.time_step) return;

    std::vector<NodeId> in_limit;
    if (prescribed.contains(*equations.time_step)) in_limit.push_back(*equations.time_step);
    std::set<acc::FieldId> limiting;
    for (const NodeId id : nodes_beneath(equations, {*equations.time_step})) {
        const Node& node = graph[id];
        if (node.op == Op::load) limiting.insert(node.id);
        limit_may_jump_ |= may_jump_with_the_state(graph, node);
        if (prescribed.contains(id)) {
            limit_may_jump_ |= node.depends_on(acc::on_position);
            continue;
        }
        for (const NodeId operand : node.operands()) {
            if (prescribed.contains(operand)) in_limit.push_back(operand);
        }
    }
    if (!in_limit.empty()) in_limit_.emplace(graph, in_limit);
    for (const acc::FieldId read : limiting)
        limit_may_jump_ |= is_replaced_in_jumps(equations, read);
}

Prescribed::Table Prescribed::values_at(const acc::Evaluator& functions,
                                        const std::vector<Int3>& cells, double time) {
    Table table;
    table.reserve(cells.size());
    for (const Int3 cell : cells) {
        table.push_back(functions([&](NodeId, const Node& leaf) {
            if (leaf.op == Op::index) return static_cast<double>((cell + leaf.offset)[leaf.id]);
            return leaf.op == Op::scalar && leaf.id == acc::time_scalar ? time : 0.5;
        }));
    }
    return table;
}

// They are uneven, so that a fast oscillation can't hide between them. However narrow a pulse is,
// it shows where one of the offsets passes through zero or turns.
std::vector<double> Prescribed::fractions_to_sample(double time, double dt) const {
    constexpr std::size_t most_fractions = 24;
    std::vector<double> fractions{0.0731, 0.2113, 0.3568, 0.6180, 0.7937, 0.9413};
    if (!offsets_) return fractions;
    const auto at = [&](double fraction) {
        return values_at(offsets_.value(), cells_, time + fraction * dt);
    };
    const Table first = at(0), middle = at(0.5), last = at(1);
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
        for (std::size_t i = 0; i < first[cell].size(); ++i) {
            const double a = first[cell][i], b = last[cell][i];
            const double bulge = middle[cell][i] - (a + b) / 2;
            for (const double s : {a / (a - b), 0.5 + (b - a) / (8 * bulge)}) {
                if (s > 0 && s < 1 && fractions.size() < most_fractions &&
                    std::ranges::count(fractions, s) == 0) {
                    fractions.push_back(s);
                }
            }
        }
    }
    return fractions;
}

// How far each function strays from the polynomial that the scheme integrates exactly, and how
// large it gets.
std::vector<double> Prescribed::errors_over(double time, double dt,
                                            std::vector<double>& sizes) const {
    const auto at = [&](double fraction) {
        return values_at(functions_.value(), cells_, time + fraction * dt);
    };
    const Table first = at(0), middle = at(0.5), last = at(1);
    Table by_function(is_front_.size(), std::vector<double>(cells_.size()));
    for (const double s : fractions_to_sample(time, dt)) {
        const Table found = at(s);
        for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
            for (std::size_t f = 0; f < sizes.size(); ++f) {
                const double a = first[cell][f], b = last[cell][f], value = found[cell][f];
                const double bulge = is_second_order_ ? 0 : middle[cell][f] - (a + b) / 2;
                const double fitted = a + s * (b - a) + 4 * s * (1 - s) * bulge;
                by_function[f][cell] = std::fmax(by_function[f][cell], std::abs(value - fitted));
                sizes[f] = std::fmax(sizes[f], std::abs(value));
            }
        }
    }
    std::vector<double> errors;
    for (std::vector<double>& of_cells : by_function) {
        // A front that crosses a few cells is the grid's to resolve.
        std::ranges::sort(of_cells, std::greater());
        errors.push_back(of_cells[is_front_[errors.size()] ? of_cells.size() / 4 : 0]);
    }
    return errors;
}

// What has died away needs no resolving, if even a whole step of it adds little to what it has
// done.
void Prescribed::widen_by_history(double time, double dt, std::vector<double>& sizes) const {
    constexpr int samples = 24;
    const auto time_of = [&](int i) {
        return start_ + (time - start_) * i * i / (samples * samples);
    };
    std::vector<double> peaks(sizes.size()), integrals(sizes.size());
    for (int i = 1; i < samples; ++i) {
        const Table found = values_at(functions_.value(), cells_, time_of(i));
        for (std::size_t f = 0; f < sizes.size(); ++f) {
            double size = 0;
            for (const std::vector<double>& values : found) {
                if (std::isfinite(values[f])) size = std::max(size, std::abs(values[f]));
            }
            peaks[f] = std::max(peaks[f], size);
            integrals[f] += size * (time_of(i) - time_of(i - 1));
        }
    }
    for (std::size_t f = 0; f < sizes.size(); ++f) {
        sizes[f] = std::max(sizes[f], std::min(peaks[f], integrals[f] / dt));
    }
}

bool Prescribed::is_resolved(double time, double dt) const {
    std::vector<double> sizes(is_front_.size());
    std::vector<double> errors = errors_over(time, dt, sizes);
    const auto all_are_small = [&] {
        return std::ranges::equal(errors, sizes, [](double error, double size) {
            return error <= resolving_tolerance * size;
        });
    };
    if (all_are_small()) return true;
    widen_by_history(time, dt, sizes);
    if (all_are_small()) return true;

    // Round-off, as in the divergence of a solenoidal flow, is as rough over any interval.
    const std::vector<double> noise =
        errors_over(time + 0.4142 * dt, 1e-3 * jump_fraction * dt, sizes);
    for (std::size_t f = 0; f < sizes.size(); ++f) {
        if (noise[f] > resolving_tolerance * sizes[f]) errors[f] = 0;
    }
    return all_are_small();
}

double Prescribed::resolving(double time, double dt) const {
    if (!functions_) return dt;
    const double shortest = std::max(jump_fraction * dt, 1e-13 * std::abs(time));
    while (dt > shortest && !is_resolved(time, dt)) dt /= 2;
    return dt;
}

bool Prescribed::limit_changes_between(double from, double to) const {
    if (!in_limit_) return false;
    const std::vector<Int3> cell{Int3{}};
    return !std::ranges::equal(
        values_at(*in_limit_, cell, from).front(), values_at(*in_limit_, cell, to).front(),
        [](double before, double after) {
            return std::abs(after - before) <= slow_change * std::abs(before);
        });
}

}  // namespace larmor
