#include "acc/ir/roots.hpp"

#include "acc/ir/rewrite.hpp"

namespace larmor::acc {

std::vector<NodeId*> all_roots(Equations& equations, Workload& workload) {
    std::vector<NodeId*> roots = equations.rules();
    const auto add = [&](std::optional<NodeId>& rule) {
        if (rule) roots.push_back(&*rule);
    };
    const auto add_each = [&](auto& items, auto member) {
        for (auto& item : items) roots.push_back(&std::invoke(member, item));
    };
    for (NodeId* limit : equations.limits()) roots.push_back(limit);
    for (Field& field : equations.fields) add(field.fix);
    for (Species& species : equations.species) {
        for (ParticleVariable& variable : species.variables) add(variable.rate), add(variable.next);
    }
    add_each(workload.initial, &Assignment::value);
    for (auto& group : workload.measurements) add_each(group, std::identity());
    for (auto& group : workload.samples) add_each(group, &NamedNode::node);
    for (ParticleWork& work : workload.particles) {
        add_each(work.initial, &ParticleStore::value);
        add_each(work.recorded, &NamedNode::node);
    }
    return roots;
}

void replace_everywhere(Equations& equations, Workload& workload,
                        const std::function<std::optional<NodeId>(NodeId)>& replace) {
    const std::vector<NodeId*> roots = all_roots(equations, workload);
    const std::vector<NodeId> replaced =
        rewrite(equations.graph, values_of(roots), equations.graph, {.replace = replace});
    for (std::size_t i = 0; i < roots.size(); ++i) *roots[i] = replaced[i];
}

}  // namespace larmor::acc
