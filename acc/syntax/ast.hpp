#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "acc/syntax/source.hpp"

namespace larmor::acc {

struct Name {
    std::string text;
    Location at;

    // The `dust` and the `velocity` of dust.velocity.
    std::optional<Name> owner() const {
        const std::size_t dot = text.find('.');
        return dot == std::string::npos ? std::nullopt
                                        : std::optional(Name{text.substr(0, dot), at});
    }
    Name part() const {
        const std::size_t start = text.find('.') + 1;
        return {text.substr(start), {at.source, at.offset + start}};
    }
};

// clang-format off
enum class Infix : std::uint8_t {
    plus, minus, times, divide, power,
    less, less_equal, greater, greater_equal, equal, not_equal,
    both, either,
};
// clang-format on

struct InfixUse {
    Infix infix;
    Location at;
    std::string_view spelling;
};

struct Expression {
    enum class Kind : std::uint8_t {
        number,
        text,  // in `name`; only as an argument of a call
        name,
        call,         // name(operands...)
        range,        // name(counter in operands[0]..operands[1], operands[2])
        member,       // operands[0].name
        shift,        // operands[0][operands[1]...]
        negation,     // -operands[0]
        logical_not,  // !operands[0]
        chain,        // operands joined from the left by infixes, so a long sum isn't a deep tree
        choice,       // operands[0] ? operands[1] : operands[2]
    };

    Kind kind = Kind::number;
    Location at;  // where it starts, inside any brackets
    Name name;
    std::vector<const Expression*> operands;
    std::vector<InfixUse> infixes;
    std::string counter;
    double number = 0;
    int depth = 1;
};

// The `c` of c[i] or c[i][j], which may be a member of a family. Null for anything else.
inline const Name* indexed_name(const Expression& expression) {
    const Expression* base = &expression;
    while (base->kind == Expression::Kind::shift && base->operands.size() == 2)
        base = base->operands[0];
    return base != &expression && base->kind == Expression::Kind::name ? &base->name : nullptr;
}

// One side of an `if`.
struct Branch {
    const Expression* condition = nullptr;
    std::string_view condition_text;
    bool taken_when = true;
    const Branch* outer = nullptr;
    int depth = 1;
};

struct LocalLet {
    Name name;
    const Expression* value = nullptr;
};

// `field = ghost value;` in a set of boundary conditions.
struct GhostRule {
    Name field;
    std::optional<Name> member;
    const Expression* value = nullptr;
};

enum class Update : std::uint8_t { set, add, subtract };

struct Declaration {
    // clang-format off
    enum class Kind : std::uint8_t {
        import_name, import_path,
        field, param, let, aux, diagnostic, function,  // these declare their name
        particles, particle_field, boundary, boundary_set,                        // and so do these
        ddt, next, fix, kick, boundary_default, forced,  // these name a field
        needs, timestep, scheme, require, warn, report,
        spectrum, average, slice, planar_rms,          // these name an output
    };
    // clang-format on

    Kind kind = Kind::let;
    Name name;  // the keyword, where there is no name
    const Expression* value = nullptr;
    const Expression* partner = nullptr;  // the second of a cross spectrum
    const Branch* branch = nullptr;       // the innermost that holds it
    bool is_vector = false;               // field, aux
    bool on_faces = false;                // field
    bool is_const = false;                // param
    std::string text;              // a param's or an output's value as written; a check's message
    std::optional<Name> member;    // ddt, next, fix, kick, boundary_default
    Update update = Update::set;   // ddt, kick
    std::vector<Name> arguments;   // function, boundary, boundary_set
    std::vector<LocalLet> locals;  // function
    std::vector<GhostRule> rules;  // boundary_set

    bool is_boundary() const {
        return kind == Kind::boundary || kind == Kind::boundary_set ||
               kind == Kind::boundary_default;
    }
};

// Owns all that was parsed into it, at addresses that don't change.
struct SyntaxTree {
    std::deque<Source> sources;
    std::deque<Expression> expressions;
    std::deque<Branch> branches;
    std::deque<Declaration> declarations;  // in the order written, those under `if` included
};

}  // namespace larmor::acc
