#include "acc/syntax/parse.hpp"

#include <gmock/gmock.h>

#include "marked.hpp"
#include "support/input_error.hpp"

namespace larmor::acc {
namespace {

using testing::HasSubstr;

std::string parse_error(const std::string& text) {
    SyntaxTree tree;
    return input_error_of([&] { parse_file({"m.ac", text}, tree); });
}

TEST(Parse, ReadsNumbersAsPeopleWriteThem) {
    const std::pair<std::string, double> numbers[] = {
        {"1", 1},       {".5", 0.5},     {"5.", 5},      {"1d-3", 1e-3},
        {"1.D+2", 100}, {"2.5E3", 2500}, {"1e−3", 1e-3}, {"\u00A007\t", 7}};
    for (const auto& [text, value] : numbers) {
        SyntaxTree tree;
        EXPECT_EQ(parse_expression({text}, tree).number, value) << text;
    }
}

TEST(Parse, ReservesNoWords) {
    EXPECT_EQ(parse_error("field next, field, in; param if = 1; let let = if + next;"
                          "fn fn(warn) { let return = warn; return return; }"
                          "let s = sum(in in 1..in, in); param speed = 1; param with = 1;"),
              "no error");
}

TEST(Parse, PutsEachDeclarationUnderItsBranch) {
    SyntaxTree tree;
    parse_file({"m.ac", "if p { field a; } else if q /* c */ { field b; } field c; // end"}, tree);
    ASSERT_EQ(tree.declarations.size(), 3U);
    EXPECT_TRUE(tree.declarations[0].branch->taken_when);
    const Branch& inner = *tree.declarations[1].branch;
    EXPECT_EQ(inner.condition_text, "q");
    EXPECT_EQ(inner.outer->condition_text, "p");
    EXPECT_FALSE(inner.outer->taken_when);
    EXPECT_EQ(tree.declarations[2].branch, nullptr);
}

TEST(Parse, ShowsTheLineAndACaret) {
    EXPECT_EQ(parse_error("field c;\nddt c = 2 * c\n\nfield d;"),
              "m.ac:2:14: expected ';' after 'c'\n    ddt c = 2 * c\n                 ^");
}

TEST(Parse, SaysWhatWasExpected) {
    const Marked mistakes[] = {
        {"field c@\nparam k = 1;", "expected ';' after 'c'"},
        {"let a = 1@", "expected ';' after '1'"},
        {"let a = 1 + @;", "expected an expression, found ';'"},
        {"let a = (1 + 2@;", "expected ')', found ';'"},
        {"let a = f(1@;", "expected ',' or ')', found ';'"},
        {"let a = b ? 1@;", "expected ':', found ';'"},
        {"let a = 2@pi;", "expected ';', found 'pi'; a product needs '*'"},
        {"let a = 0@,5;", "expected ';', found ','; the decimal mark is '.'"},
        {"let a = @[1, 2, 3];", "expected an expression, found '['; a vector is written vec3"},
        {"param k@;", "expected '=', found ';'"},
        {"field @3;", "expected a name or 'vec3', found '3'"},
        {"field c;\n@feild d;", "expected a declaration, found 'feild'; did you mean 'field'?"},
        {"@c = 1;", "expected a declaration, found 'c'; one starts with a word such as"},
        {"if a @= 1 { }", "expected '{', found '='; '==' compares"},
        {"if a { field c;@", "expected a declaration or '}' after ';'"},
        {"fn f(a) { let b = a; @}", "expected 'let' or 'return', found '}'"},
        {"require a@;", "expected ',', found ';'"},
        {"@# note", "unexpected character '#'; comments start with //"},
        {"warn a, @“b”;", "unexpected character '“'; text goes in straight double quotes"},
        {"param @ν = 1;", "unexpected character 'ν'; names use ASCII"},
        {"let a = b @& c;", "unexpected character '&'; conditions are joined by && and ||"},
        {"warn a, @\"b;\n", "this text has no closing '\"'"},
        {"field c; @/* never\n ends", "this comment is never closed"},
        {"let a = @1e999;", "this number is outside the range"},
        {"field @" + std::string(65, 'a') + ";", "a name may have at most 64 characters"},
    };
    for (const Marked& mistake : mistakes) {
        EXPECT_THAT(parse_error(mistake.text()), mistake.matcher("m.ac"));
    }
}

TEST(Parse, PointsIntoTheLineOfACase) {
    const auto error = [](const Snippet& snippet) {
        SyntaxTree tree;
        return input_error_of([&] { parse_expression(snippet, tree); });
    };
    EXPECT_EQ(
        error({"2 * * 3", {"c.toml", 4, 7, "nu = \"2 * * 3\""}}),
        "c.toml:4:11: expected an expression, found '*'\n    nu = \"2 * * 3\"\n              ^");
    EXPECT_THAT(error({"", {"c.toml", 4, 7, "nu = \"\""}}),
                HasSubstr("4:7: expected an expression, found nothing"));
    EXPECT_THAT(error({"1\t2", {"c.toml", 4, 7, R"(nu = "1\t2")"}}),
                HasSubstr("4:7: expected an operator, found '2'"));
}

TEST(Parse, RefusesDeepNestingButNotLongSums) {
    constexpr int many = 20'000;
    EXPECT_EQ(parse_error("let a = 1" + repeated("+b*c", many) + ";"), "no error");
    EXPECT_EQ(parse_error("let a = " + repeated("(", many) + "1" + repeated(")", many) + ";"),
              "no error");
    for (const std::string& text :
         {"let a = " + repeated("-", many) + "1;", "let a = 1" + repeated("^2", many) + ";",
          "let a = b" + repeated(".x", many) + ";", "let a = " + repeated("b?1:", many) + "1;",
          repeated("if a {", many), repeated("if a {} else ", many)}) {
        EXPECT_THAT(parse_error(text), HasSubstr("nested more than 200 deep"));
    }
}

}  // namespace
}  // namespace larmor::acc
