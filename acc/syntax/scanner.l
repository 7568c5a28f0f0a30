/* Cuts a source into tokens. Lexer decides which names are keywords. */

%option reentrant prefix="acc_yy" 8bit batch never-interactive
%option noyywrap nounput noinput nodefault warn

%top{
#include "acc/syntax/lexer.hpp"
}

%{
using larmor::acc::Infix;
using larmor::acc::Parser;
using Token = Parser::token;

#define YY_DECL Parser::symbol_type larmor::acc::Lexer::scan(void* yyscanner)
#define YY_USER_ACTION advance(yyleng);
%}

%x COMMENT

digits    [0-9]+
    /* A hyphen, a Unicode minus or an en dash, as pasted from papers. */
minus     "-"|"\xE2\x88\x92"|"\xE2\x80\x93"
    /* White space, with no-break, thin and zero-width spaces and stray byte-order marks. */
blank     [ \t\n\r\f\v]|"\xC2\xA0"|"\xE2\x80"[\x80-\x8B\xAF]|"\xEF\xBB\xBF"

%%

%{
Span comment;
%}

{blank}+
"//".*
"/*"                 { comment = span_; BEGIN(COMMENT); }
<COMMENT>"*/"        { BEGIN(INITIAL); }
<COMMENT>[^*]+|"*"
<COMMENT><<EOF>>     { fail(comment, "this comment is never closed with '*/'"); }

{digits}/".."        { return number(); }
({digits}("."[0-9]*)?|"."{digits})([eEdD]("+"|{minus})?{digits})? { return number(); }
(?i:".true.")        { return Parser::make_NAME("true", span_); }
(?i:".false.")       { return Parser::make_NAME("false", span_); }
with[ \t]+speed/[^A-Za-z0-9_] { return {Token::WITH_SPEED, span_}; }
on[ \t]+faces/[^A-Za-z0-9_] { return {Token::ON_FACES, span_}; }
[A-Za-z_][A-Za-z0-9_]* { return word(); }
    /* A variable of a species of particles, such as dust.velocity, is one name. */
[A-Za-z_][A-Za-z0-9_]*"."([A-Za-w_]|[A-Za-z_][A-Za-z0-9_]+) { return word(); }
\"[^"\n]*\"|'[^'\n]*' { return Parser::make_STRING(std::string(yytext + 1, yyleng - 2), span_); }
\"                   { fail(span_, "this text has no closing '\"' on its line"); }

"+"                  { return {Token::PLUS, span_}; }
{minus}              { return {Token::MINUS, span_}; }
"*"                  { return Parser::make_PRODUCT(Infix::times, span_); }
"/"                  { return Parser::make_PRODUCT(Infix::divide, span_); }
"^"|"**"             { return {Token::POWER, span_}; }
"<"                  { return Parser::make_COMPARISON(Infix::less, span_); }
"<="                 { return Parser::make_COMPARISON(Infix::less_equal, span_); }
">"                  { return Parser::make_COMPARISON(Infix::greater, span_); }
">="                 { return Parser::make_COMPARISON(Infix::greater_equal, span_); }
"=="                 { return Parser::make_COMPARISON(Infix::equal, span_); }
"!="                 { return Parser::make_COMPARISON(Infix::not_equal, span_); }
"&&"                 { return {Token::AND, span_}; }
"||"                 { return {Token::OR, span_}; }
"!"                  { return {Token::NOT, span_}; }
"?"                  { return {Token::QUESTION, span_}; }
":"                  { return {Token::COLON, span_}; }
"="                  { return {Token::ASSIGN, span_}; }
"+="                 { return {Token::ADD, span_}; }
{minus}"="           { return {Token::SUBTRACT, span_}; }
";"                  { return {Token::SEMICOLON, span_}; }
","                  { return {Token::COMMA, span_}; }
"."                  { return {Token::DOT, span_}; }
".."                 { return {Token::DOTS, span_}; }
"("                  { return {Token::OPEN, span_}; }
")"                  { return {Token::CLOSE, span_}; }
"["                  { return {Token::OPEN_BRACKET, span_}; }
"]"                  { return {Token::CLOSE_BRACKET, span_}; }
"{"                  { return {Token::OPEN_BRACE, span_}; }
"}"                  { return {Token::CLOSE_BRACE, span_}; }

[\xC2-\xF4][\x80-\xBF]{1,3}|. { refuse_character(); }
<<EOF>>              { advance(0); return {Token::YYEOF, span_}; }

%%

namespace larmor::acc {

Lexer::Lexer(const Source& source) : source_(source), scanner_(nullptr, yylex_destroy) {
    yyscan_t scanner = nullptr;
    if (yylex_init(&scanner) != 0) throw std::bad_alloc();
    scanner_.reset(scanner);
    yy_scan_bytes(source.text.data(), static_cast<int>(source.text.size()), scanner);
}

}  // namespace larmor::acc
