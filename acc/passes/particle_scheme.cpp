#include "acc/passes/particle_scheme.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "acc/ir/rewrite.hpp"
#include "acc/ir/roots.hpp"
#include "acc/ir/term.hpp"
#include "acc/passes/differentiate.hpp"

namespace larmor::acc {
namespace {

using LeafKind = ParticleLeaf::Kind;

// phi_k(-z) = sum over n of (-z)^n / (n + k)!, for k = 1, 2, 3. The closed forms cancel at small z.
std::array<Term, 3> phi_functions(Term z) {
    constexpr int terms = 14;
    const Term one = z.number(1), half = z.number(0.5);
    Term series = one;
    for (int n = terms; n > 0; --n) series = one - z * z.number(1.0 / (n + 3)) * series;
    const Term third = series * z.number(1.0 / 6), second = half - z * third;

    const Term is_small = z < half, inverse = one / z;
    const Term first_closed = (one - (-z).of(Op::exp)) * inverse;
    const Term second_closed = (one - first_closed) * inverse;
    return {is_small.choose(one - z * second, first_closed), is_small.choose(second, second_closed),
            is_small.choose(third, (half - second_closed) * inverse)};
}

class SchemeWriter {
public:
    SchemeWriter(Equations& equations, int species)
        : graph_(equations.graph),
          number_(species),
          species_(equations.species[species]),
          scheme_(equations.scheme),
          substeps_(substeps_of(equations.scheme)) {}

    // Returns the rate that takes the variable where the substep should.
    NodeId add_variable(int index, NodeId rule) {
        const Term now = variable(index), rate{&graph_, rule}, weight = scalar(weight_scalar);
        const Term earlier = variable(new_register());
        stores.push_back({last_register(), scheme_ == TimeScheme::rk3
                                               ? now.id
                                               : is_substep(0).choose(now, earlier).id});
        const Term carried =
            is_substep(0).choose(number(0), scalar(memory_scalar) * (now - earlier));

        const Term slope{
            &graph_, index < 3 ? number(0).id : differentiate(graph_, {&rule, 1}, now.id).front()};
        if (graph_.constant_value(slope.id).value_or(-1) >= 0) {
            stores.push_back({index, (now + (carried + weight * rate)).id});
            return rule;
        }
        const Term change = exponential_change(now, rate, decay_rate(-slope));
        stores.push_back({index, (now + change).id});
        return weight.with(Op::equal, number(0)).choose(rate, (change - carried) / weight).id;
    }

    std::vector<ParticleStore> stores;

private:
    Term number(double value) { return {&graph_, graph_.constant(value)}; }
    Term scalar(int slot) { return {&graph_, graph_.scalar(slot)}; }
    Term variable(int index) {
        return {&graph_, ParticleLeaf{LeafKind::variable, number_, index}.in(graph_)};
    }
    Term is_substep(std::size_t index) {
        return scalar(memory_scalar).with(Op::equal, number(substeps_[index].memory));
    }

    int last_register() const { return species_.record_doubles() - 2; }
    int new_register() {
        ++species_.registers;
        return last_register();
    }

    // The value as it was in one substep, from then on.
    Term kept_from(std::size_t substep, Term value) {
        if (graph_.constant_value(value.id)) return value;
        const auto [kept, is_new] = kept_.try_emplace({substep, value.id}, value);
        if (!is_new) return kept->second;
        kept->second = is_substep(substep).choose(value, variable(new_register()));
        stores.push_back({last_register(), kept->second.id});
        return kept->second;
    }

    // Any value gives a scheme of the same order, so zero serves where the slope isn't finite.
    Term decay_rate(Term estimate) {
        const Term is_finite = estimate < number(std::numeric_limits<double>::infinity());
        const Term is_usable = (number(0) < estimate).with(Op::logical_and, is_finite);
        return kept_from(0, is_usable.choose(estimate, number(0)));
    }

    // The exponential Runge-Kutta method on the scheme's own times, which without decay is the
    // scheme itself. It meets the stiff order conditions of Hochbruck and Ostermann (2005).
    Term exponential_change(Term now, Term rate, Term decay) {
        const Term dt = scalar(time_step_scalar), z = decay * dt;
        const Term gone = now - kept_from(0, now), first_rate = kept_from(0, rate);
        // How the rest of the rate, without the decay, has changed since the step's start.
        const Term drift = (rate - first_rate) + decay * gone;
        const Term a = number(substeps_[1].time);
        const auto at_a = phi_functions(a * z), at_end = phi_functions(z);
        Term later = at_end[0] * first_rate + at_end[1] * drift;
        if (substeps_.size() == 3) {
            const Term b = number(substeps_[2].time), third = number(1.0 / 3), half = number(0.5);
            const auto at_b = phi_functions(b * z);
            const Term weight_a = (third - b * half) / (a * (a - b));
            const Term weight_b = (third - a * half) / (b * (b - a));
            const Term coupling =
                (weight_a * a * a * at_a[1] + weight_b * b * b * at_b[1]) / (weight_b * a);
            const Term twice = number(2) * at_end[2];
            const Term last = at_end[0] * first_rate +
                              (twice - b * at_end[1]) / (a * (a - b)) * kept_from(1, drift) +
                              (twice - a * at_end[1]) / (b * (b - a)) * drift;
            later = is_substep(1).choose(b * at_b[0] * first_rate + coupling * drift, last);
        }
        return dt * is_substep(0).choose(a * at_a[0] * first_rate, later) - gone;
    }

    Graph& graph_;
    int number_;
    Species& species_;
    TimeScheme scheme_;
    std::span<const Substep> substeps_;
    std::map<std::pair<std::size_t, NodeId>, Term> kept_;
};

bool needs_a_rate(const Equations& equations, NodeId value, std::set<FieldId>& seen) {
    return std::ranges::any_of(reachable(equations.graph, {&value, 1}), [&](NodeId id) {
        const Node& node = equations.graph[id];
        const bool is_particle = node.op == Op::particle;
        if (is_particle && ParticleLeaf::of(node).kind == LeafKind::rate) return true;
        const bool reads_field =
            is_particle ? ParticleLeaf::of(node).kind == LeafKind::sample : node.op == Op::load;
        if (!reads_field || !seen.insert(node.id).second) return false;
        const std::optional<NodeId>& definition = equations.fields[node.id].definition;
        return definition && needs_a_rate(equations, *definition, seen);
    });
}

}  // namespace

std::vector<std::vector<ParticleStore>> write_particle_scheme(Equations& equations,
                                                              Workload& workload) {
    std::vector<std::vector<ParticleStore>> stores;
    std::map<std::pair<int, int>, NodeId> rates;
    for (int number = 0; number < std::ssize(equations.species); ++number) {
        SchemeWriter writer(equations, number);
        const Species& species = equations.species[number];
        for (int index = 0; index < std::ssize(species.variables); ++index) {
            const std::optional<NodeId> rule = species.variables[index].rate;
            if (!rule) continue;
            if (std::set<FieldId> seen; needs_a_rate(equations, *rule, seen)) {
                throw InputError("the ddt rule of " + species.name + "." +
                                 species.variables[index].name +
                                 " depends on rate_of(), which is known only after all such rules");
            }
            rates[{number, index}] = writer.add_variable(index, *rule);
        }
        stores.push_back(std::move(writer.stores));
    }
    if (stores.empty()) return stores;

    Graph& graph = equations.graph;
    replace_everywhere(equations, workload, [&](NodeId id) -> std::optional<NodeId> {
        if (!graph[id].depends_on(on_particles | on_reductions)) return id;
        if (graph[id].op != Op::particle) return std::nullopt;
        const ParticleLeaf leaf = ParticleLeaf::of(graph[id]);
        if (leaf.kind != LeafKind::rate) return id;
        const auto found = rates.find({leaf.species, leaf.index});
        return of_each_particle(graph, found == rates.end() ? graph.constant(0) : found->second,
                                leaf.species);
    });
    return stores;
}

}  // namespace larmor::acc
