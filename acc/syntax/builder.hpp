#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "acc/syntax/ast.hpp"

namespace larmor::acc {

// Bytes of a source: the parser's location type.
struct Span {
    std::size_t begin = 0, end = 0;
};

// What the grammar's actions do.
class Builder {
public:
    Builder(const Source& source, SyntaxTree& tree) : source_(source), tree_(tree) {}

    Location at(Span span) const { return {&source_, span.begin}; }
    std::string_view text(Span span) const;

    Expression* make(Expression::Kind kind, Span span,
                     const std::vector<const Expression*>& operands = {}, Name name = {});
    Expression* join(Expression* left, Infix infix, Span span, const Expression* right);

    Declaration& declare(Declaration::Kind kind, Name name, const Expression* value = nullptr);

    void enter_if(const Expression* condition, Span span);
    void enter_else();
    void leave_branch() { branch_ = branch_->outer; }

private:
    const Source& source_;
    SyntaxTree& tree_;
    const Branch* branch_ = nullptr;
};

}  // namespace larmor::acc
