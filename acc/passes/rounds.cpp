#include "acc/passes/rounds.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "acc/ir/footprint.hpp"
#include "acc/ir/rewrite.hpp"

namespace larmor::acc {
namespace {

template <class Item>
void add_to_round(std::vector<std::vector<Item>>& rounds, std::size_t round, Item item) {
    if (rounds.size() <= round) rounds.resize(round + 1);
    rounds[round].push_back(item);
}

// Returns how many rounds of aux fields `values` need, and notes the round of each.
std::size_t rank_aux_fields(const Equations& equations, std::span<const NodeId> values,
                            std::map<FieldId, std::size_t>& round_of) {
    std::size_t rounds = 0;
    for (const auto& [field, reach] : footprint_of(equations.graph, values)) {
        const auto& definition = equations.fields[field].definition;
        if (!definition) continue;
        if (!round_of.contains(field)) {
            const std::size_t round = rank_aux_fields(equations, {&*definition, 1}, round_of);
            round_of.emplace(field, round);
        }
        rounds = std::max(rounds, round_of.at(field) + 1);
    }
    return rounds;
}

// Leaves out the reductions in `made`, and adds the others to it.
Rounds::Reductions nested_reductions(const Graph& graph, std::span<const NodeId> values,
                                     std::set<NodeId>& made) {
    const auto is_made = [&graph, earlier = made](NodeId id) {
        return is_reduction(graph[id].op) && earlier.contains(graph.unshifted(id));
    };
    Rounds::Reductions found;
    std::unordered_map<NodeId, std::size_t> rounds_needed;
    for (const NodeId id : reachable(graph, values, is_made)) {
        std::size_t& rounds = rounds_needed[id];
        if (is_made(id)) continue;
        for (const NodeId in : graph[id].operands())
            rounds = std::max(rounds, rounds_needed.at(in));
        if (!is_reduction(graph[id].op)) continue;
        if (made.insert(graph.unshifted(id)).second)
            add_to_round(found, rounds, graph.unshifted(id));
        ++rounds;
    }
    return found;
}

}  // namespace

Rounds rounds_before(const Equations& equations, std::span<const NodeId> stored,
                     std::span<const NodeId> reported) {
    Rounds found;
    std::map<FieldId, std::size_t> round_of;
    rank_aux_fields(equations, stored, round_of);
    rank_aux_fields(equations, reported, round_of);
    for (const auto& [field, round] : round_of) add_to_round(found.aux_fields, round, field);

    std::set<NodeId> made;
    for (const std::vector<FieldId>& round : found.aux_fields) {
        std::vector<NodeId> definitions;
        definitions.reserve(round.size());
        for (const FieldId field : round)
            definitions.push_back(equations.fields[field].definition.value());
        found.before_aux.push_back(nested_reductions(equations.graph, definitions, made));
    }
    found.reductions = nested_reductions(equations.graph, stored, made);
    Rounds::Reductions last = nested_reductions(equations.graph, reported, made);
    if (last.empty()) return found;
    found.outermost = last.back();
    found.reductions.insert(found.reductions.end(), last.begin(), last.end() - 1);
    return found;
}

std::vector<std::size_t> levels_of_fields(const Equations& equations) {
    std::map<FieldId, std::size_t> round_of;
    std::vector<std::size_t> levels;
    levels.reserve(equations.fields.size());
    for (const Field& field : equations.fields) {
        levels.push_back(field.definition
                             ? rank_aux_fields(equations, {&*field.definition, 1}, round_of) + 1
                             : 0);
    }
    return levels;
}

}  // namespace larmor::acc
