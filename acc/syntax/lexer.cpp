#include "acc/syntax/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "acc/syntax/limits.hpp"

namespace larmor::acc {
namespace {

using Token = Parser::token;

constexpr std::array<std::pair<std::string_view, Parser::token_kind_type>, 29> opening_words{{
    {"import", Token::IMPORT},
    {"field", Token::FIELD},
    {"const", Token::CONST},
    {"param", Token::PARAM},
    {"let", Token::LET},
    {"fn", Token::FN},
    {"aux", Token::AUX},
    {"ddt", Token::DDT},
    {"next", Token::NEXT},
    {"fix", Token::FIX},
    {"kick", Token::KICK},
    {"needs", Token::NEEDS},
    {"particles", Token::PARTICLES},
    {"for", Token::FOR},
    {"scheme", Token::SCHEME},
    {"diagnostic", Token::DIAGNOSTIC},
    {"report", Token::REPORT},
    {"spectrum", Token::SPECTRUM},
    {"average", Token::AVERAGE},
    {"slice", Token::SLICE},
    {"planar_rms", Token::PLANAR_RMS},
    {"timestep", Token::TIMESTEP},
    {"require", Token::REQUIRE},
    {"warn", Token::WARN},
    {"forced", Token::FORCED},
    {"boundary", Token::BOUNDARY},
    {"if", Token::IF},
    {"else", Token::ELSE},
    {"return", Token::RETURN},
}};

bool comes_before_keyword(Parser::symbol_kind_type kind) {
    using Kind = Parser::symbol_kind;
    return kind == Kind::S_FILE_START || kind == Kind::S_SEMICOLON || kind == Kind::S_OPEN_BRACE ||
           kind == Kind::S_CLOSE_BRACE || kind == Kind::S_CONST || kind == Kind::S_ELSE;
}

std::string_view advice_on_character(std::string_view character) {
    const auto among = [&](std::string_view set) {
        return set.find(character) != std::string_view::npos;
    };
    if (among("#")) return "; comments start with //";
    if (among("%")) return "; the remainder is mod(a, b), and comments start with //";
    if (among("&|")) return "; conditions are joined by && and ||";
    if (among("\\")) return "; a declaration runs on over lines without a mark";
    if (among("'`“”‘’„")) return "; text goes in straight double quotes, \"like this\"";
    if (among("×·⋅∗")) return "; multiply with *, dot(a, b) or cross(a, b)";
    if (among("²³")) return "; powers are written a^2";
    if (among("—")) return "; the minus sign is -";
    if (among("π")) return "; write pi";
    return character.size() > 1 ? "; names use ASCII letters, digits and _" : "";
}

}  // namespace

std::vector<std::string> Lexer::keywords() {
    std::vector<std::string> words;
    words.reserve(opening_words.size());
    for (const auto& entry : opening_words) words.emplace_back(entry.first);
    return words;
}

Parser::symbol_type Lexer::next() {
    Parser::symbol_type token = loops_.next();
    previous_ = std::exchange(latest_, {token.kind(), token.location});
    return token;
}

Parser::symbol_type Lexer::next_written() {
    const auto start = source_.origin ? Token::EXPRESSION_START : Token::FILE_START;
    Parser::symbol_type token = scanned_ == Parser::symbol_kind::S_YYEMPTY
                                    ? Parser::symbol_type(start, span_)
                                    : scan(scanner_.get());
    scanned_ = token.kind();
    return token;
}

// As a field is in a set of boundary conditions.
bool Lexer::is_given_a_value() const {
    const std::size_t next = source_.text.find_first_not_of(" \t\r\n", span_.end);
    return next != std::string::npos && (source_.text[next] == '=' || source_.text[next] == '.');
}

std::string_view Lexer::matched() const {
    return std::string_view(source_.text).substr(span_.begin, span_.end - span_.begin);
}

Parser::symbol_type Lexer::number() const {
    std::string plain;
    for (const char byte : matched()) {
        if (static_cast<unsigned char>(byte) < 0x80) {
            plain += byte == 'd' || byte == 'D' ? 'e' : byte;
        } else if (plain.back() != '-') {
            plain += '-';  // the bytes of a Unicode minus in the exponent
        }
    }
    double value = 0;
    if (std::from_chars(plain.data(), plain.data() + plain.size(), value).ec != std::errc{}) {
        fail(span_, "this number is outside the range of double precision");
    }
    return Parser::make_NUMBER(value, span_);
}

Parser::symbol_type Lexer::word() const {
    using Kind = Parser::symbol_kind;
    const std::string_view text = matched();
    if (text.size() > limits::name_length) {
        fail(span_, fmt::format("a name may have at most {} characters", limits::name_length));
    }
    if (comes_before_keyword(scanned_)) {
        for (const auto& [keyword, token] : opening_words) {
            const bool may_be_a_field = token == Token::KICK || token == Token::NEEDS ||
                                        token == Token::FOR || token == Token::PARTICLES;
            if (keyword == text && !(may_be_a_field && is_given_a_value())) return {token, span_};
        }
    }
    if (text == "vec3" && (scanned_ == Kind::S_FIELD || scanned_ == Kind::S_AUX)) {
        return {Token::VEC3, span_};
    }
    if (text == "in" && scanned_ == Kind::S_NAME) return {Token::IN, span_};
    return Parser::make_NAME(std::string(text), span_);
}

void Lexer::refuse_character() const {
    const std::string_view character = matched();
    const auto first = static_cast<unsigned char>(character.front());
    if (character.size() == 1 && (first < ' ' || first > '~')) {
        fail(span_, fmt::format("unexpected byte 0x{:02X}", first));
    }
    fail(span_,
         fmt::format("unexpected character '{}'{}", character, advice_on_character(character)));
}

void Lexer::fail(Span span, const std::string& message) const {
    throw SourceError({&source_, span.begin}, message);
}

}  // namespace larmor::acc
