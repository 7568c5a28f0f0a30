#include "acc/syntax/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "acc/syntax/limits.hpp"

namespace larmor::acc {
namespace {

void add_operand(Expression& expression, const Expression* operand) {
    expression.operands.push_back(operand);
    expression.depth = std::max(expression.depth, operand->depth + 1);
    if (expression.depth > limits::nesting) {
        throw SourceError(expression.at, fmt::format("this expression is nested more than {} deep; "
                                                     "name its parts with 'let'",
                                                     limits::nesting));
    }
}

}  // namespace

std::string_view Builder::text(Span span) const {
    return std::string_view(source_.text).substr(span.begin, span.end - span.begin);
}

Expression* Builder::make(Expression::Kind kind, Span span,
                          const std::vector<const Expression*>& operands, Name name) {
    Expression& expression = tree_.expressions.emplace_back(
        Expression{.kind = kind, .at = at(span), .name = std::move(name)});
    for (const Expression* operand : operands) add_operand(expression, operand);
    return &expression;
}

Expression* Builder::join(Expression* left, Infix infix, Span span, const Expression* right) {
    Expression* chain = left->kind == Expression::Kind::chain
                            ? left
                            : make(Expression::Kind::chain, {left->at.offset, span.end}, {left});
    chain->infixes.push_back({infix, at(span), text(span)});
    add_operand(*chain, right);
    return chain;
}

Declaration& Builder::declare(Declaration::Kind kind, Name name, const Expression* value) {
    return tree_.declarations.emplace_back(
        Declaration{.kind = kind, .name = std::move(name), .value = value, .branch = branch_});
}

void Builder::enter_if(const Expression* condition, Span span) {
    const int depth = branch_ == nullptr ? 1 : branch_->depth + 1;
    if (depth > limits::nesting) {
        throw SourceError(at(span),
                          fmt::format("'if' is nested more than {} deep", limits::nesting));
    }
    branch_ = &tree_.branches.emplace_back(Branch{condition, text(span), true, branch_, depth});
}

void Builder::enter_else() {
    Branch other = *branch_;
    other.taken_when = false;
    branch_ = &tree_.branches.emplace_back(other);
}

}  // namespace larmor::acc
