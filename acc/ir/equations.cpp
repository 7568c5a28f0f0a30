#include "acc/ir/equations.hpp"
#include <algorithm>

namespace larmor::acc {

std::vector<NodeId*> Equations::rules() {
    std::vector<NodeId*> found;
    for (Field& field : fields) {
        for (std::optional<NodeId>* rule :
             {&field.rate, &field.next, &field.kick, &field.definition}) {
            if (rule->has_value()) found.push_back(&rule->value());
        }
    }
    return found;
}

std::vector<NodeId*> Equations::limits() {
    std::vector<NodeId*> found;
    if (time_step) found.push_back(&*time_step);
    if (source_step) found.push_back(&*source_step);
    for (Requirement& requirement : requirements) found.push_back(&requirement.is_broken);
    return found;
}

bool Equations::has_solves() const {
    return std::ranges::any_of(
        fields, [](const Field& field) { return field.making && field.making->solve; });
}

std::vector<NodeId> values_of(const std::vector<NodeId*>& places) {
    std::vector<NodeId> values;
    values.reserve(places.size());
    for (const NodeId* place : places) values.push_back(*place);
    return values;
}

}  // namespace larmor::acc
