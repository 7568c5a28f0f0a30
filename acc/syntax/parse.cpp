#include "acc/syntax/parse.hpp"

#include <fmt/core.h>

#include <utility>

#include "acc/syntax/builder.hpp"
#include "acc/syntax/lexer.hpp"

namespace larmor::acc {
namespace {

const Expression* run_parser(Source text, SyntaxTree& tree) {
    const Source& source = tree.sources.emplace_back(std::move(text));
    Lexer lexer(source);
    Builder builder(source, tree);
    const Expression* expression = nullptr;
    Parser(lexer, builder, expression).parse();
    return expression;
}

}  // namespace

void parse_file(Source source, SyntaxTree& tree) { run_parser(std::move(source), tree); }

const Expression& parse_expression(const Snippet& snippet, SyntaxTree& tree) {
    return *run_parser({.text = snippet.text, .origin = snippet.place}, tree);
}

const Declaration& parse_binding(const Binding& binding, SyntaxTree& tree) {
    const Location at{&tree.sources.emplace_back(Source{.origin = binding.place})};
    if (binding.value.size() != 1 && binding.value.size() != 3) {
        throw SourceError(at, fmt::format("'{}' takes one value or a list of three, not of {}",
                                          binding.name, binding.value.size()));
    }
    Declaration let{.kind = Declaration::Kind::let, .name = {binding.name, at}};
    Expression list{.kind = Expression::Kind::call, .at = at, .name = {"vec3", at}};
    for (const Snippet& element : binding.value) {
        list.operands.push_back(&parse_expression(element, tree));
        let.text += (list.operands.size() > 1 ? ", " : "") + element.text;
    }
    if (binding.value.size() == 1) {
        let.value = list.operands.front();
    } else {
        let.value = &tree.expressions.emplace_back(std::move(list));
        let.text = "[" + let.text + "]";
    }
    return tree.declarations.emplace_back(std::move(let));
}

}  // namespace larmor::acc
