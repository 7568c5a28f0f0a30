#include "acc/sema/shear.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acc/ir/rewrite.hpp"
#include "acc/sema/particles.hpp"
#include "acc/sema/solves.hpp"

namespace larmor::acc {
namespace {

void refuse_faces(Expander& expander, const LoadedModel& model) {
    for (const Symbol& field : model.declarations(Declaration::Kind::field)) {
        if (!field.declaration->on_faces || !expander.is_active(field)) continue;
        const Name& name = field.declaration->name;
        throw InputError(
            model.shear_place,
            fmt::format("this model can't be sheared: '{}' ({}) lies on faces, and neither the "
                        "advection by the shear nor the sliding boundary would keep its divergence",
                        name.text, name.at.file_and_line()));
    }
}

}  // namespace

void add_shear(Expander& expander, const LoadedModel& model) {
    if (model.shear_flow == nullptr) return;
    refuse_faces(expander, model);
    Equations& equations = expander.environment().equations;
    carry_particles_by_shear(equations);
    if (!equations.geometry.slides()) return;
    project_sheared_rates(expander.environment());

    Graph& graph = equations.graph;
    const auto call = [&](const char* name, const std::vector<Value>& arguments) {
        const Symbol& function = model.shear_flow->find(NameKind::function, {name})->front();
        return expander.expand_within(function, *function.declaration->value, arguments).node();
    };
    for (FieldId id = 0; Field & field : equations.fields) {
        const Value value = Value::number(graph.load(id++));
        if (field.rate)
            field.rate = graph.apply(Op::sub, *field.rate, call("shear_advection", {value}));
    }
    std::optional<NodeId>& limit = equations.time_step;
    if (limit && std::ranges::count(reachable(graph, {&*limit, 1}), call("shear_speed", {})) == 0) {
        limit = call("limit_with_shear", {Value::number(*limit)});
    }
}

}  // namespace larmor::acc
