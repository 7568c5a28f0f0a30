#include "acc/sema/scope.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/int3.hpp"

namespace larmor::acc {
namespace {

// Fields and parameters are known to the case by name alone, so nothing may hide them.
bool cannot_be_hidden(const Symbol& symbol) {
    const Declaration::Kind kind = symbol.declaration->kind;
    return kind == Declaration::Kind::field || kind == Declaration::Kind::param ||
           symbol.declaration->name.owner();
}

std::string what_it_is(const Symbol& symbol) {
    if (symbol.axis >= 0) return fmt::format("a component of '{}'", symbol.declaration->name.text);
    switch (symbol.declaration->kind) {
        case Declaration::Kind::field: return "a field";
        case Declaration::Kind::particles: return "particles";
        case Declaration::Kind::particle_field: return "a variable of particles";
        case Declaration::Kind::aux: return "an aux field";
        case Declaration::Kind::param: return "a parameter";
        case Declaration::Kind::diagnostic: return "a diagnostic";
        case Declaration::Kind::function: return "a function";
        case Declaration::Kind::boundary: return "a boundary condition";
        case Declaration::Kind::boundary_set: return "a set of boundary conditions";
        default: return "a named value";
    }
}

NameKind kind_of_name(Declaration::Kind kind) {
    switch (kind) {
        case Declaration::Kind::function: return NameKind::function;
        case Declaration::Kind::boundary: return NameKind::boundary;
        case Declaration::Kind::boundary_set: return NameKind::boundary_set;
        default: return NameKind::value;
    }
}

}  // namespace

void refuse_duplicate(const std::string& name, const Symbol& first, Location second) {
    const bool meant_to_set =
        second.source->origin && first.declaration->kind == Declaration::Kind::param;
    throw SourceError(
        second, fmt::format("'{}' is already declared as {} at {}; {}", name, what_it_is(first),
                            first.declaration->name.at.file_and_line(),
                            meant_to_set ? "set it under [parameters]" : "choose another name"));
}

void Module::import(const Module& other) {
    const auto add = [&](const Module* module) {
        if (std::find(imports_.begin(), imports_.end(), module) == imports_.end()) {
            imports_.insert(imports_.begin(), module);
        }
    };
    std::for_each(other.imports_.rbegin(), other.imports_.rend(), add);
    add(&other);
}

void Module::declare(const Declaration& declaration) {
    using Kind = Declaration::Kind;
    if (declaration.kind < Kind::field || declaration.kind > Kind::boundary_set) return;
    const std::string& name = declaration.name.text;
    enter(kind_of_name(declaration.kind), name, {&declaration, this});
    for (int axis = 0; declaration.is_vector && axis < 3; ++axis) {
        enter(NameKind::value, name + axis_name(axis), {&declaration, this, axis});
    }
}

void Module::enter(NameKind kind, const std::string& name, Symbol symbol) {
    const Location at = symbol.declaration->name.at;
    for (const Module* module : imports_) {
        const auto found = module->own(kind).find(name);
        if (found != module->own(kind).end() && cannot_be_hidden(found->second.front())) {
            refuse_duplicate(name, found->second.front(), at);
        }
    }
    Alternatives& alternatives = names_of(kind)[name];
    if (!alternatives.empty()) {
        // Whether two different branches are both taken is known only from the parameters.
        const Branch* earlier = alternatives.back().declaration->branch;
        const Branch* later = symbol.declaration->branch;
        if (earlier == later || earlier == nullptr || later == nullptr) {
            refuse_duplicate(name, alternatives.back(), at);
        }
    }
    alternatives.push_back(symbol);
}

const std::map<std::string, Alternatives>& Module::own(NameKind kind) const {
    return names_.at(static_cast<std::size_t>(kind));
}

bool Module::hides(const Module& other) const {
    return std::find(imports_.begin(), imports_.end(), &other) != imports_.end() ||
           (!is_shipped() && other.is_shipped());
}

const Alternatives* Module::find(NameKind kind, const Name& name) const {
    if (const auto found = own(kind).find(name.text); found != own(kind).end()) {
        return &found->second;
    }
    std::vector<const Alternatives*> unhidden;
    for (const Module* module : imports_) {
        const auto found = module->own(kind).find(name.text);
        if (found == module->own(kind).end()) continue;
        const auto hides_it = [&](const Alternatives* other) {
            return other->front().module->hides(*module);
        };
        if (std::any_of(unhidden.begin(), unhidden.end(), hides_it)) continue;
        std::erase_if(unhidden, [&](const Alternatives* other) {
            return module->hides(*other->front().module);
        });
        unhidden.push_back(&found->second);
    }
    if (unhidden.size() > 1) {
        throw SourceError(
            name.at, fmt::format("'{}' is declared both at {} and at {}; rename one", name.text,
                                 unhidden[1]->front().declaration->name.at.file_and_line(),
                                 unhidden[0]->front().declaration->name.at.file_and_line()));
    }
    return unhidden.empty() ? nullptr : unhidden.front();
}

const Alternatives* Module::find_callee(const Name& name, bool in_boundary) const {
    const Alternatives* condition = in_boundary ? find(NameKind::boundary, name) : nullptr;
    return condition != nullptr ? condition : find(NameKind::function, name);
}

bool Module::has_family(const std::string& name) const {
    const auto has_member = [&](const Module* module) {
        const auto& values = module->own(NameKind::value);
        return values.lower_bound(name + '0') !=
               values.lower_bound(name + static_cast<char>('9' + 1));
    };
    return has_member(this) || std::ranges::any_of(imports_, has_member);
}

std::vector<std::string> Module::visible_names(NameKind kind) const {
    std::vector<std::string> names;
    for (const auto& entry : own(kind)) names.push_back(entry.first);
    for (const Module* module : imports_) {
        for (const auto& entry : module->own(kind)) names.push_back(entry.first);
    }
    return names;
}

}  // namespace larmor::acc
