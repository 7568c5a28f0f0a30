#include "acc/sema/elaborate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "acc/ir/rewrite.hpp"
#include "acc/sema/diagnostics.hpp"
#include "acc/sema/faces.hpp"
#include "acc/sema/parameters.hpp"
#include "acc/sema/particles.hpp"
#include "acc/sema/shear.hpp"
#include "base/text.hpp"

namespace larmor::acc {
namespace {

// It is read from the rules themselves, since it may be asked for before they have been added up.
NodeId written_rate(Expander& expander, const LoadedModel& model, FieldId field) {
    Graph& graph = expander.graph();
    NodeId sum = graph.constant(0);
    for (const Symbol& symbol : model.declarations(Declaration::Kind::ddt)) {
        const Declaration& rule = *symbol.declaration;
        if (rule.name.owner() || !expander.is_active(symbol)) continue;
        std::vector<FieldId> fields = fields_named(expander, rule.name, *symbol.module);
        if (rule.member && fields.size() == 3) fields = {fields[axis_of(*rule.member)]};
        const auto found = std::ranges::find(fields, field);
        if (found == fields.end()) continue;
        const Value term = convert_to(graph, expander.expand(*rule.value, *symbol.module),
                                      fields.size() == 1 ? Type::number : Type::vector, "this rule",
                                      rule.value->at);
        sum = graph.apply(rule.update == Update::subtract ? Op::sub : Op::add, sum,
                          term.storage.at(found - fields.begin()));
    }
    return sum;
}

class Elaborator {
public:
    using Kind = Declaration::Kind;

    Elaborator(Expander& expander, const LoadedModel& model)
        : expander_(expander), model_(model), equations_(expander.environment().equations) {}

    // Mistakes in parameters come first, since they would cause others. The state's fields are
    // numbered before any aux field.
    std::vector<std::string> run() {
        for_each(Kind::param, &Elaborator::check_if_const);
        for_each(Kind::field, &Elaborator::define);
        for_each(Kind::field, &Elaborator::complete_faces);
        for_each(Kind::particles, &Elaborator::define);
        for_each(Kind::particle_field, &Elaborator::define);
        expander_.environment().rate_of_field =
            std::bind_front(written_rate, std::ref(expander_), std::cref(model_));
        for_each(Kind::param, &Elaborator::check);
        refuse_duplicates();
        std::vector<std::string> warnings = run_checks(expander_, model_);
        for_each(Kind::let, &Elaborator::check_let);
        for_each(Kind::aux, &Elaborator::define);
        for_each(Kind::ddt, &Elaborator::add_rule);
        for_each(Kind::next, &Elaborator::add_rule);
        for_each(Kind::fix, &Elaborator::add_rule);
        for_each(Kind::kick, &Elaborator::add_rule);
        extend_rules_to_upper_faces(equations_);
        for_each(Kind::scheme, &Elaborator::set_scheme);
        for_each(Kind::timestep, &Elaborator::limit_time_step);
        add_shear(expander_, model_);
        for_each(Kind::forced, &Elaborator::set_forced);
        for_each(Kind::diagnostic, &Elaborator::add_diagnostic);
        return warnings;
    }

private:
    void for_each(Kind kind, void (Elaborator::*action)(const Symbol&)) {
        for (const Symbol& symbol : model_.declarations(kind)) {
            if (expander_.is_active(symbol)) (this->*action)(symbol);
        }
    }

    void define(const Symbol& symbol) { expander_.value_of(symbol, symbol.declaration->name.at); }
    void check(const Symbol& symbol) { check_parameter(expander_, symbol); }
    void check_if_const(const Symbol& symbol) {
        if (symbol.declaration->is_const) check(symbol);
    }

    void complete_faces(const Symbol& symbol) {
        const Location at = symbol.declaration->name.at;
        const Value loads = expander_.value_of(symbol, at);
        for (const NodeId load : loads.nodes()) {
            add_upper_faces(equations_, equations_.graph[load].id, at);
        }
    }

    void refuse_duplicates() {
        for (const auto& module : model_.modules) {
            for (const NameKind kind : name_kinds) {
                for (const auto& [name, alternatives] : module->own(kind)) {
                    expander_.active_among(alternatives, name);
                }
            }
        }
    }

    // The user hears of a mistake in a `let` even if nothing uses it yet.
    void check_let(const Symbol& let) {
        constexpr int most_skipped = 100;  // each costs a message that nobody reads
        if (let.module->is_shipped() || skipped_lets_ == most_skipped) return;
        try {
            define(let);
        } catch (const AbsentName&) {
            ++skipped_lets_;  // it is meant for other parameters, and is refused where it is used
        }
    }

    void add_rule(const Symbol& symbol) {
        const Declaration& rule = *symbol.declaration;
        if (rule.name.owner()) return add_particle_rule(expander_, symbol);
        std::vector<FieldId> fields = fields_named(expander_, rule.name, *symbol.module);
        const char* keyword = rule.kind == Kind::ddt    ? "ddt"
                              : rule.kind == Kind::fix  ? "fix"
                              : rule.kind == Kind::kick ? "kick"
                                                        : "next";
        std::string role = fmt::format("'{} {}", keyword, rule.name.text);
        if (rule.member) {
            if (fields.size() == 1) {
                throw SourceError(rule.member->at,
                                  fmt::format("'{}' is not a vector", rule.name.text));
            }
            fields = {fields[axis_of(*rule.member)]};
            role += "." + rule.member->text;
        }
        role += "'";
        const bool may_draw = rule.kind == Kind::next || rule.kind == Kind::kick;
        const ScopedValue draws(
            expander_.environment().draws,
            may_draw ? std::optional(StepDraws{symbol.module->forcing}) : std::nullopt);
        const Value value =
            convert_to(equations_.graph, expander_.expand(*rule.value, *symbol.module),
                       fields.size() == 1 ? Type::number : Type::vector, role, rule.value->at);
        refuse_particles(equations_.graph, value, role, rule.value->at);
        for (std::size_t i = 0; i < fields.size(); ++i) add_term(rule, fields[i], value.storage[i]);
    }

    void add_term(const Declaration& rule, FieldId id, NodeId term) {
        Field& field = equations_.fields[id];
        if (rule.update == Update::set) {
            const auto [first, is_new] = first_rules_.try_emplace({rule.kind, id}, rule.name.at);
            if (!is_new) {
                throw SourceError(
                    rule.name.at,
                    fmt::format("'{}' already has a rule at {}{}", field.name,
                                first->second.file_and_line(),
                                rule.kind == Kind::ddt ? "; add a term with '+='" : ""));
            }
        }
        if (rule.kind == Kind::next) {
            field.next = term;
        } else if (rule.kind == Kind::fix) {
            field.fix = term;
        } else if (rule.kind == Kind::kick) {
            const NodeId kick = at_start_of_step(term);
            field.kick = field.kick ? equations_.graph.apply(Op::add, *field.kick, kick) : kick;
        } else {
            Graph& graph = equations_.graph;
            field.rate = graph.apply(rule.update == Update::subtract ? Op::sub : Op::add,
                                     field.rate.value_or(graph.constant(0)), term);
        }
    }

    // A kick rides on the last substep, whose own time is later.
    NodeId at_start_of_step(NodeId value) {
        Graph& graph = equations_.graph;
        const NodeId time = graph.scalar(time_scalar), start = graph.scalar(start_time_scalar);
        const auto replace = [&](NodeId id) {
            return id == time ? std::optional(start) : std::nullopt;
        };
        return rewrite(graph, {&value, 1}, graph, {.replace = replace}).front();
    }

    // An importer's comes later, and wins.
    void set_scheme(const Symbol& symbol) {
        const Name& name = symbol.declaration->name;
        const std::vector<std::string> names = time_scheme_names();
        const auto found = std::ranges::find(names, name.text);
        if (found == names.end()) {
            throw SourceError(name.at, fmt::format("unknown time scheme '{}'; the choices are {}",
                                                   name.text, fmt::join(names, ", ")));
        }
        equations_.scheme = static_cast<TimeScheme>(found - names.begin());
    }

    void limit_time_step(const Symbol& symbol) {
        // A forcing's limit alone would pass for the model's.
        if (symbol.module->forcing != 0 && !equations_.time_step) return;
        Graph& graph = equations_.graph;
        const Expression& expression = *symbol.declaration->value;
        Value limit = expander_.expand(expression, *symbol.module);
        expect_type(limit, Type::number, "the time step", expression.at);
        // A limit that was written for equal cells holds in the one where it is least.
        if (!equations_.geometry.is_uniform() && !graph[limit.node()].depends_on(on_fields)) {
            const NodeId highest = graph.apply(Op::reduce_max, graph.apply(Op::neg, limit.node()));
            limit = Value::number(graph.apply(Op::neg, highest));
        }
        expect_whole_grid(graph, limit, "the time step", expression.at);
        if (const auto step = graph.constant_value(limit.node()); step && !(*step > 0)) {
            throw SourceError(expression.at,
                              fmt::format("the time step must be positive, not {}", *step));
        }
        equations_.time_step =
            graph.apply(Op::min, equations_.time_step.value_or(limit.node()), limit.node());
    }

    void set_forced(const Symbol& symbol) {
        const Declaration& forced = *symbol.declaration;
        const std::vector<FieldId> fields = fields_named(expander_, forced.name, *symbol.module);
        if (fields.size() != 3)
            throw SourceError(forced.name.at, "the forced field must be a vector");
        if (equations_.fields[fields[0]].shape.face_axis)
            throw SourceError(forced.name.at, "the forced field cannot lie on faces");
        if (equations_.forced)
            throw SourceError(forced.name.at, "the model already has a forced field");
        const Value value = expander_.expand(*forced.value, *symbol.module);
        expect_type(value, Type::number, "the speed", forced.value->at);
        const double speed =
            expect_constant(equations_.graph, value, "the speed", forced.value->at);
        if (speed <= 0) throw SourceError(forced.value->at, "the speed must be positive");
        equations_.forced = {{fields[0], fields[1], fields[2]}, speed};
    }

    // An importer's diagnostic takes the place of an imported one of the same name.
    void add_diagnostic(const Symbol& symbol) {
        for (NamedNode column : diagnostic_columns(expander_, symbol)) {
            column.name = symbol.module->outer_name(column.name);
            const auto [entry, is_new] =
                columns_.try_emplace(column.name, Column{equations_.diagnostics.size(), symbol});
            if (is_new) {
                equations_.diagnostics.push_back(column);
            } else if (entry->second.symbol.module == symbol.module) {
                refuse_duplicate(column.name, entry->second.symbol, symbol.declaration->name.at);
            }
            equations_.diagnostics[entry->second.position] = column;
        }
    }

    struct Column {
        std::size_t position;
        Symbol symbol;
    };

    Expander& expander_;
    const LoadedModel& model_;
    Equations& equations_;
    std::map<std::pair<Kind, FieldId>, Location> first_rules_;
    std::map<std::string, Column> columns_;
    int skipped_lets_ = 0;
};

std::string advice_on_field(Expander& expander, const std::string& given) {
    std::vector<std::string> names;
    std::string list;
    for (const Field& field : expander.environment().equations.fields) {
        if (field.is_aux() || field.lower) continue;
        names.push_back(field.name);
        list += (list.empty() ? "; the fields are " : ", ") + field.name;
    }
    return list + suggestion(given, names);
}

}  // namespace

void define_state(Expander& expander, const LoadedModel& model) {
    for (const Declaration::Kind kind : {Declaration::Kind::param, Declaration::Kind::field}) {
        for (const Symbol& symbol : model.declarations(kind)) {
            if (symbol.module->forcing != 0 || !expander.is_active(symbol)) continue;
            if (symbol.declaration->is_const) check_parameter(expander, symbol);
            if (kind == Declaration::Kind::field)
                expander.value_of(symbol, symbol.declaration->name.at);
        }
    }
}

std::vector<std::string> elaborate(Expander& expander, const LoadedModel& model) {
    return Elaborator(expander, model).run();
}

std::vector<FieldId> fields_named(Expander& expander, const Name& name, const Module& module) {
    const Alternatives* alternatives = module.find(NameKind::value, name);
    const Symbol* symbol =
        alternatives == nullptr ? nullptr : &expander.choose(*alternatives, name);
    if (symbol != nullptr && symbol->declaration->kind == Declaration::Kind::aux) {
        throw SourceError(
            name.at,
            fmt::format("'{}' is an aux field, which only its definition sets", name.text));
    }
    if (symbol == nullptr || symbol->declaration->kind != Declaration::Kind::field) {
        throw SourceError(name.at, fmt::format("'{}' is not a field{}", name.text,
                                               advice_on_field(expander, name.text)));
    }
    const Value loads = expander.value_of(*symbol, name.at);
    std::vector<FieldId> fields;
    for (const NodeId load : loads.nodes()) fields.push_back(expander.graph()[load].id);
    return fields;
}

}  // namespace larmor::acc
