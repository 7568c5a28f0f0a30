#include "acc/sema/made_fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acc/syntax/limits.hpp"

namespace larmor::acc {
namespace {

const char* purpose_of(const std::optional<Making>& making) {
    if (!making) return "sampled";
    if (making->solve) return "solved";
    if (making->depositor) return "deposited";
    return making->is_for_stencils ? "projected" : "unprojected";
}

}  // namespace

NodeId made_field(Equations& equations, NodeId definition, const std::optional<Making>& making,
                  Location at) {
    std::vector<Field>& fields = equations.fields;
    const auto id = static_cast<FieldId>(
        std::ranges::find_if(fields,
                             [&](const Field& field) {
                                 return field.definition == definition && field.making == making;
                             }) -
        fields.begin());
    if (id < std::ssize(fields)) return equations.graph.load(id);
    if (fields.size() >= limits::fields) {
        throw SourceError(at, fmt::format("a model may have at most {} fields, counting those that "
                                          "solves, samples and deposits need",
                                          limits::fields));
    }
    // No field of a model can start with a digit.
    fields.push_back({.name = fmt::format("{}_{}", id, purpose_of(making)),
                      .definition = definition,
                      .making = making});
    for (int axis = 0; axis < 3; ++axis)
        fields.back().shape.varies.at(axis) = equations.graph.cells()[axis] > 1;
    return equations.graph.load(id);
}

}  // namespace larmor::acc
