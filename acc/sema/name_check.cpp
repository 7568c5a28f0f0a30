#include "acc/sema/name_check.hpp"

#include <fmt/core.h>

#include <set>

#include "acc/sema/builtins.hpp"
#include "acc/sema/shipped.hpp"
#include "acc/sema/trail.hpp"
#include "acc/syntax/limits.hpp"
#include "acc/syntax/parse.hpp"
#include "base/text.hpp"

namespace larmor::acc {
namespace {

std::string advice_to_import(const std::string& function) {
    for (const std::string& library : shipped_libraries()) {
        SyntaxTree tree;
        parse_file({library, std::string(*shipped_text(library)), true}, tree);
        for (const Declaration& declaration : tree.declarations) {
            if (declaration.kind == Declaration::Kind::function &&
                declaration.name.text == function) {
                return fmt::format("; add 'import {};' to the model", library);
            }
        }
    }
    return "";
}

class NameChecker {
public:
    explicit NameChecker(const Module& module) : module_(module) {}

    void check_module() {
        for (const Branch& branch : module_.tree.branches) check(*branch.condition);
        for (const Declaration& declaration : module_.tree.declarations) check(declaration);
        for (const NameKind kind : {NameKind::function, NameKind::boundary}) {
            for (const auto& entry : module_.own(kind)) check_recursion(entry.second);
        }
    }

    void check(const Expression& expression) {
        using Kind = Expression::Kind;
        if (expression.kind == Kind::range) return check_range(expression);
        if (const Name* family = indexed_name(expression);
            family != nullptr && module_.has_family(family->text)) {
            return check_indices(expression);
        }
        if (expression.kind == Kind::name) check_value(expression.name);
        if (expression.kind == Kind::call) check_call(expression);
        for (const Expression* operand : expression.operands) check(*operand);
        if (expression.kind == Kind::member) axis_of(expression.name);
    }

private:
    struct CallSite {
        const Alternatives* callee;
        const Name* name;
    };

    void check(const Declaration& declaration) {
        using Kind = Declaration::Kind;
        in_boundary_ = declaration.is_boundary();
        caller_ = declaration.kind == Kind::function || declaration.kind == Kind::boundary
                      ? module_.find_callee(declaration.name, in_boundary_)
                      : nullptr;
        if (declaration.kind >= Kind::field && declaration.kind <= Kind::boundary_set)
            check_owner(declaration);
        if (declaration.kind >= Kind::ddt && declaration.kind <= Kind::forced) {
            check_value(declaration.name, "field");
        }
        if (declaration.member) axis_of(*declaration.member);
        for (const Name& argument : declaration.arguments) add_local(argument);
        for (const LocalLet& local : declaration.locals) {
            check(*local.value);
            add_local(local.name);
        }
        if (declaration.value != nullptr) check(*declaration.value);
        if (declaration.partner != nullptr) check(*declaration.partner);
        for (const GhostRule& rule : declaration.rules) {
            check_value(rule.field, "field");
            if (rule.member) axis_of(*rule.member);
            check(*rule.value);
        }
        locals_.clear();
    }

    void check_owner(const Declaration& declaration) const {
        using Kind = Declaration::Kind;
        const std::optional<Name> owner = declaration.name.owner();
        if (!owner) return;
        if (declaration.kind == Kind::particle_field &&
            module_.find(NameKind::value, *owner) != nullptr)
            return;
        if (declaration.kind == Kind::particles && !declaration.name.part().owner()) return;
        throw SourceError(declaration.name.at,
                          "a name with a dot is for a variable of particles, as in 'particles "
                          "dust; field dust.age;'");
    }

    void add_local(const Name& name) {
        if (!locals_.insert(name.text).second) {
            throw SourceError(name.at,
                              fmt::format("'{}' is declared twice in this function", name.text));
        }
    }

    // Which member it is, and so whether there is one, is known only when it is expanded.
    void check_indices(const Expression& member) {
        if (member.kind == Expression::Kind::name) return;
        check_indices(*member.operands[0]);
        check(*member.operands[1]);
    }

    void check_range(const Expression& range) {
        if (!range_operation(range.name.text)) {
            throw SourceError(range.at, fmt::format("'{}' cannot run over a range; sum, product, "
                                                    "min and max can",
                                                    range.name.text));
        }
        check(*range.operands[0]);
        check(*range.operands[1]);
        const bool is_new = locals_.insert(range.counter).second;
        check(*range.operands[2]);
        if (is_new) locals_.erase(range.counter);
    }

    bool is_value(const Name& name) const {
        return locals_.contains(name.text) || module_.find(NameKind::value, name) != nullptr ||
               is_builtin_value(name.text) || is_curved_coordinate(name.text);
    }

    void check_value(const Name& name, std::string_view noun = "name") const {
        if (is_value(name)) return;
        if (const std::optional<Name> owner = name.owner()) {
            check_value(*owner, noun);
            if (!is_value({owner->text + ".position", name.at})) axis_of(name.part());
        }
        if (in_boundary_ && module_.find(NameKind::boundary, name) != nullptr) {
            throw SourceError(
                name.at,
                fmt::format("'{0}' is a boundary condition; give it the field, as in {0}(f)",
                            name.text));
        }
        if (module_.find(NameKind::function, name) != nullptr || builtin_arity(name.text)) {
            throw SourceError(name.at,
                              fmt::format("'{0}' is a function; call it as {0}(...)", name.text));
        }
        std::vector<std::string> names(locals_.begin(), locals_.end());
        for (const auto& more : {module_.visible_names(NameKind::value), builtin_value_names()}) {
            names.insert(names.end(), more.begin(), more.end());
        }
        throw SourceError(name.at, fmt::format("unknown {} '{}'{}", noun, name.text,
                                               advice_on_value(name, names)));
    }

    // `jx` for `j.x` is a likelier slip than a misspelling of `j`.
    std::string advice_on_value(const Name& name, const std::vector<std::string>& names) const {
        const std::string stem = name.text.substr(0, name.text.size() - 1);
        std::string near = suggestion(name.text, names);
        const bool names_axis = name.text.back() >= 'x' && name.text.back() <= 'z';
        if (!names_axis || module_.find(NameKind::value, {stem, name.at}) == nullptr) return near;
        return fmt::format("; if '{0}' is a vector, write {0}.{1}", stem, name.text.back());
    }

    void check_call(const Expression& call) {
        const Name& name = call.name;
        if (const Alternatives* callee = module_.find_callee(name, in_boundary_)) {
            if (callee->size() == 1)
                check_arity(call, {callee->front().declaration->arguments.size()});
            if (caller_ != nullptr) calls_[caller_].push_back({callee, &name});
            return;
        }
        if (const auto arity = builtin_arity(name.text)) return check_arity(call, *arity);
        if (is_value(name)) {
            throw SourceError(name.at, fmt::format("'{}' is not a function; a product needs '*', "
                                                   "and a shift is written [i, j, k]",
                                                   name.text));
        }
        if (name.text.starts_with("mean_") && name.text.size() <= 8) {
            throw SourceError(
                name.at,
                fmt::format("there is no mean over '{}'; there are mean_x, mean_y, mean_z, "
                            "mean_xy, mean_xz and mean_yz, and mean is over all three axes",
                            name.text.substr(5)));
        }
        std::vector<std::string> names = builtin_function_names();
        for (std::string& more : module_.visible_names(NameKind::function)) names.push_back(more);
        if (in_boundary_) {
            for (std::string& more : module_.visible_names(NameKind::boundary))
                names.push_back(more);
        }
        const std::string import = advice_to_import(name.text);
        throw SourceError(name.at,
                          fmt::format("unknown function '{}'{}", name.text,
                                      import.empty() ? suggestion(name.text, names) : import));
    }

    // Imports have no cycles, so recursion stays within one file.
    void check_recursion(const Alternatives& function) {
        if (free_of_recursion_.contains(&function)) return;
        const Trail<const Alternatives*>::Step step(callers_, &function,
                                                    function.front().declaration->name.text);
        for (const CallSite& call : calls_[&function]) {
            if (const std::string cycle = callers_.cycle_to(call.callee); !cycle.empty()) {
                throw SourceError(
                    call.name->at,
                    fmt::format("recursion is not allowed: {}; use a sum or a product over a range",
                                cycle));
            }
            if (callers_.length() == limits::call_depth) {
                throw SourceError(call.name->at, fmt::format("calls are nested more than {} deep",
                                                             limits::call_depth));
            }
            check_recursion(*call.callee);
        }
        free_of_recursion_.insert(&function);
    }

    const Module& module_;
    std::set<std::string> locals_;
    bool in_boundary_ = false;
    const Alternatives* caller_ = nullptr;
    std::map<const Alternatives*, std::vector<CallSite>> calls_;
    Trail<const Alternatives*> callers_;
    std::set<const Alternatives*> free_of_recursion_;
};

}  // namespace

void check_arity(const Expression& call, Arity arity) {
    const std::size_t given = call.operands.size();
    if (given == arity.count || (arity.or_more && given > arity.count)) return;
    throw SourceError(call.at, fmt::format("'{}' takes {}{} argument{}, not {}", call.name.text,
                                           arity.or_more ? "at least " : "", arity.count,
                                           arity.count == 1 ? "" : "s", given));
}

void check_names(const Module& module) { NameChecker(module).check_module(); }

void check_names(const Expression& expression, const Module& module) {
    NameChecker(module).check(expression);
}

}  // namespace larmor::acc
