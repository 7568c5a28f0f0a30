#include "acc/sema/walls.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <set>

#include "acc/sema/faces.hpp"
#include "acc/sema/ghost_values.hpp"
#include "acc/sema/name_check.hpp"
#include "acc/syntax/parse.hpp"
#include "base/text.hpp"

namespace larmor::acc {
namespace {

// An item of the case, parsed.
struct ConditionUse {
    Name name;
    std::vector<const Expression*> arguments;
    std::optional<Name> field;  // without one, it is for all
};

class WallBuilder {
public:
    WallBuilder(Expander& expander, const LoadedModel& model, Module& case_module)
        : expander_(expander),
          equations_(expander.environment().equations),
          model_(model),
          module_(case_module) {}

    Wall build(const WallSettings& settings) {
        std::vector<ConditionUse> uses;
        for (const WallItem& item : settings.items) uses.push_back(parse(item));

        Wall wall{settings.side, settings.place};
        const auto in_layer = [&](int layer, const std::set<FieldId>& overridden) {
            return std::optional(
                GhostCell{.side = wall.side, .layer = layer, .overridden = overridden});
        };
        std::set<FieldId> overridden;
        {
            // In the first layer many conditions are alike.
            const ScopedValue ghost(expander_.environment().ghost, in_layer(2, {}));
            overridden = apply_all(uses);
        }
        for (int layer = 1; layer <= Wall::most_layers; ++layer) {
            const ScopedValue ghost(expander_.environment().ghost, in_layer(layer, overridden));
            apply_all(uses);
            require_every_field(wall);
            wall.layers.push_back(solve_layer(equations_, wall, rules_));
        }
        for (const auto& [field, image] : wall_images_) {
            pin_wall_face(equations_, field, wall.side, image);
        }
        wall.face_images = std::move(wall_images_);
        return wall;
    }

private:
    bool has(NameKind kind, const Name& name) const { return module_.find(kind, name) != nullptr; }

    // In a table, a key that names no field but a set or a condition takes an argument.
    ConditionUse parse(const WallItem& item) {
        if (!item.entry) return use_of(parse_expression(*item.condition, module_.tree));
        const Declaration& entry = parse_binding(*item.entry, module_.tree);
        const bool is_boundary =
            has(NameKind::boundary, entry.name) || has(NameKind::boundary_set, entry.name);
        if (is_boundary && !item.condition && !is_field(entry.name))
            return {entry.name, {entry.value}};
        if (!is_field(entry.name)) refuse_field(entry.name);

        ConditionUse use =
            use_of(item.condition ? parse_expression(*item.condition, module_.tree) : *entry.value);
        if (item.condition) use.arguments.push_back(entry.value);
        use.field = entry.name;
        return use;
    }

    static ConditionUse use_of(const Expression& expression) {
        if (expression.kind != Expression::Kind::name &&
            expression.kind != Expression::Kind::call) {
            throw SourceError(expression.at,
                              "expected the name of a boundary condition, such as \"symmetric\"; a "
                              "fixed value is written { value = 0.1 }");
        }
        return {expression.name, expression.operands};
    }

    bool is_field(const Name& name) const {
        const Alternatives* found = module_.find(NameKind::value, name);
        return found != nullptr && is_stored(found->front());
    }

    [[noreturn]] void refuse_field(const Name& name) const {
        std::vector<std::string> names;
        for (const Field& field : equations_.fields) names.push_back(field.name);
        const std::string listed = fmt::format("{}", fmt::join(names, ", "));
        for (std::string& set : module_.visible_names(NameKind::boundary_set)) names.push_back(set);
        throw SourceError(name.at, fmt::format("'{}' is not a field; the fields are {}{}",
                                               name.text, listed, suggestion(name.text, names)));
    }

    [[noreturn]] void refuse_name(const ConditionUse& use) const {
        const Name& name = use.name;
        if (has(NameKind::boundary_set, name)) {
            throw SourceError(
                name.at,
                fmt::format(
                    "'{}' is a set, which chooses its own fields; list it by itself, without '{}'",
                    name.text, use.field->text));
        }
        if (name.text == "periodic") {
            throw SourceError(
                name.at, "an axis is periodic for all fields and on both sides, or not at all");
        }
        std::set<std::string> names;
        for (std::string& other : module_.visible_names(NameKind::boundary)) names.insert(other);
        for (std::string& other : module_.visible_names(NameKind::boundary_set)) {
            if (!use.field) names.insert(other);
        }
        throw SourceError(name.at,
                          fmt::format("unknown boundary condition{} '{}'; the choices are {}{}",
                                      use.field ? "" : " or set", name.text, fmt::join(names, ", "),
                                      suggestion(name.text, {names.begin(), names.end()})));
    }

    // Gives the fields whose default the case has changed, which other defaults may ask about.
    std::set<FieldId> apply_all(const std::vector<ConditionUse>& uses) {
        rules_.clear();
        apply_defaults(uses.back().name.at);
        const GhostEquations defaults = rules_;
        for (const ConditionUse& use : uses) apply_blaming(use);
        std::set<FieldId> overridden;
        for (const auto& [field, rule] : defaults) {
            if (rules_.at(field).value != rule.value) overridden.insert(field);
        }
        return overridden;
    }

    void apply_defaults(Location wall_at) {
        for (const Symbol& symbol : model_.declarations(Declaration::Kind::boundary_default)) {
            const Declaration& rule = *symbol.declaration;
            if (!expander_.is_active(symbol)) continue;
            apply_rule(symbol, {rule.name, rule.member, rule.value}, {}, wall_at);
        }
    }

    // A mistake that was met in a shipped file is told at the case's item.
    void apply_blaming(const ConditionUse& use) {
        try {
            apply(use);
        } catch (const SourceError& error) {
            if (!error.is_in_shipped_file()) throw;
            throw SourceError(use.name.at,
                              fmt::format("in '{}': {}", use.name.text, error.message()));
        }
    }

    // A set with the name of a condition makes exceptions to it.
    void apply(const ConditionUse& use) {
        const Alternatives* condition = module_.find(NameKind::boundary, use.name);
        const Alternatives* set =
            use.field ? nullptr : module_.find(NameKind::boundary_set, use.name);
        if (condition == nullptr && set == nullptr) refuse_name(use);
        std::vector<Value> arguments;
        for (const Expression* argument : use.arguments) {
            check_names(*argument, module_);
            arguments.push_back(expander_.expand(*argument, module_));
        }
        if (condition != nullptr)
            apply_condition(expander_.choose(*condition, use.name), use, arguments);
        if (set == nullptr) return;
        const Symbol& chosen = expander_.choose(*set, use.name);
        check_count(use, std::ssize(chosen.declaration->arguments));
        for (const GhostRule& rule : chosen.declaration->rules) {
            apply_rule(chosen, rule, arguments, use.name.at);
        }
    }

    static void check_count(const ConditionUse& use, std::int64_t wanted) {
        if (std::ssize(use.arguments) == wanted) return;
        const std::string& name = use.name.text;
        if (wanted < 0) {
            throw SourceError(
                use.name.at,
                fmt::format("'{0}' must take the field: declare it as 'boundary {0}(f) = ...'",
                            name));
        }
        const std::string example = wanted == 0   ? fmt::format("\"{}\"", name)
                                    : wanted == 1 ? fmt::format("{{ {} = 0.1 }}", name)
                                                  : fmt::format("\"{}(0.1, ...)\"", name);
        throw SourceError(use.name.at,
                          fmt::format("'{}' takes {} value{}, not {}; write it as {}", name, wanted,
                                      wanted == 1 ? "" : "s", use.arguments.size(), example));
    }

    void apply_condition(const Symbol& condition, const ConditionUse& use,
                         std::vector<Value> arguments) {
        check_count(use, std::ssize(condition.declaration->arguments) - 1);
        std::vector<Symbol> targets = model_.declarations(Declaration::Kind::field);
        if (use.field)
            targets = {expander_.choose(*module_.find(NameKind::value, *use.field), *use.field)};
        arguments.insert(arguments.begin(), Value{});
        for (const Symbol& target : targets) {
            if (!expander_.is_active(target)) continue;
            arguments.front() = expander_.value_of(target, use.name.at);
            assign(
                arguments.front(), target.declaration->name.text,
                [&] {
                    return expander_.expand_within(condition, *condition.declaration->value,
                                                   arguments);
                },
                use.name.at);
        }
    }

    // A rule for a field that these parameters drop is passed over.
    void apply_rule(const Symbol& owner, const GhostRule& rule, const std::vector<Value>& arguments,
                    Location use) {
        const Alternatives* found = owner.module->find(NameKind::value, rule.field);
        const Symbol* target =
            found == nullptr ? nullptr : expander_.active_among(*found, rule.field.text);
        if (found != nullptr && target == nullptr) return;
        if (target == nullptr || !is_stored(*target)) refuse_field(rule.field);
        Value field = expander_.value_of(*target, rule.field.at);
        if (rule.member) {
            expect_type(field, Type::vector, fmt::format("'{}'", rule.field.text), rule.field.at);
            field = field.component(axis_of(*rule.member));
        }
        assign(
            field, rule.field.text,
            [&] { return expander_.expand_within(owner, *rule.value, arguments); },
            owner.module->is_shipped() ? use : rule.value->at);
    }

    static bool is_stored(const Symbol& symbol) {
        const Declaration::Kind kind = symbol.declaration->kind;
        return kind == Declaration::Kind::field || kind == Declaration::Kind::aux;
    }

    void assign(const Value& field, const std::string& name, const std::function<Value()>& ghost,
                Location at) {
        const std::string role = fmt::format("the ghost value of '{}'", name);
        const auto expand = [&] {
            const Value value = convert_to(equations_.graph, ghost(), field.type, role, at);
            expander_.refuse_reductions(value, role, at);
            return value;
        };
        const Value value = expand();
        for (std::size_t i = 0; i < field.size(); ++i) {
            // An aux field that is the same in every cell isn't stored.
            const Node load = equations_.graph[field.storage[i]];
            if (load.op != Op::load) continue;
            if (equations_.fields[load.id].shape.face_axis ==
                expander_.environment().ghost->side.axis) {
                assign_parallel_faces(
                    load.id, [&] { return expand().storage[i]; }, at);
                continue;
            }
            const NodeId node = at_position_of(equations_, load.id, value.storage[i]);
            rules_.insert_or_assign(load.id, GhostEquation{node, at});
            if (const auto upper = equations_.fields[load.id].upper) {
                rules_.insert_or_assign(
                    *upper, GhostEquation{upper_ghost_value(equations_, load.id, node), at});
            }
        }
    }

    // Faces parallel to the wall count their layers from the one that lies on it.
    void assign_parallel_faces(FieldId field, const std::function<NodeId()>& expand, Location at) {
        const GhostCell cell = *expander_.environment().ghost;
        const auto in_layer = [&](int layer) {
            const ScopedValue<std::optional<GhostCell>> side(expander_.environment().ghost,
                                                             GhostCell{cell.side, layer, true});
            return at_position_of(equations_, field, expand());
        };
        Graph& graph = equations_.graph;
        const FieldId upper = *equations_.fields[field].upper;
        const NodeId last_face = graph.shift(graph.load(upper), cell.side.outwards(-cell.layer));
        const int layer = cell.layer - (cell.side.sign > 0 ? 1 : 0);
        rules_.insert_or_assign(field, GhostEquation{layer == 0 ? last_face : in_layer(layer), at});
        rules_.insert_or_assign(upper, GhostEquation{last_face, at});
        if (cell.layer == 1) wall_images_.insert_or_assign(field, in_layer(0));
    }

    void require_every_field(const Wall& wall) const {
        std::vector<std::string> bare;
        for (FieldId id = 0; const Field& field : equations_.fields) {
            if (!rules_.contains(id++) && !field.is_aux() && !field.lower && !field.is_time_mean)
                bare.push_back(field.name);
        }
        if (bare.empty()) return;
        std::vector<std::string> sets = module_.visible_names(NameKind::boundary_set);
        std::erase(sets, "wall");  // it has no conditions
        throw InputError(
            wall.place,
            fmt::format("the wall {} has no condition for {}; add one to the list, such as {{ {} = "
                        "\"symmetric\" }}{}{}",
                        wall.side.name(), fmt::join(bare, ", "), bare.front(),
                        sets.empty() ? "" : ", or one of the sets ", fmt::join(sets, ", ")));
    }

    Expander& expander_;
    Equations& equations_;
    const LoadedModel& model_;
    Module& module_;
    GhostEquations rules_;     // of the layer at hand
    GhostValues wall_images_;  // what the conditions make of the faces on the wall
};

}  // namespace

void add_wall(Expander& expander, const LoadedModel& model, Module& case_module,
              const WallSettings& settings) {
    Wall wall = WallBuilder(expander, model, case_module).build(settings);
    expander.environment().equations.walls.push_back(std::move(wall));
}

}  // namespace larmor::acc
