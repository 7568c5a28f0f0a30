#include "acc/syntax/table_cells.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace larmor::acc {
namespace {

constexpr std::string_view blanks = " \t";
constexpr auto nowhere = std::string_view::npos;

std::string_view without_blanks(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

bool starts_with_three_digits(std::string_view text) {
    return std::min(text.size(), text.find_first_not_of("0123456789")) == 3;
}

// Within double quotes nothing separates.
Cells cut_at(std::string_view line, std::string_view separators) {
    Cells cells(1);
    bool is_quoted = false;
    for (const char c : line) {
        if (c == '"') {
            is_quoted = !is_quoted;
        } else if (is_quoted || separators.find(c) == nowhere) {
            cells.back() += c;
        } else if (separators != blanks || !cells.back().empty()) {
            cells.emplace_back();
        }
    }
    for (std::string& cell : cells) cell = std::string(without_blanks(cell));
    return cells;
}

// In "1,5 2,5" the commas are decimal ones.
bool holds_several_numbers(const std::string& cell) {
    const Cells words = cut_at(cell, blanks);
    return words.size() > 1 && number_from(words[0]) && number_from(words[1]);
}

}  // namespace

std::string plain_table_line(std::string line) {
    line.resize(std::min({line.size(), line.find_first_of("#!%"), line.find("//")}));
    for (const auto& [sign, plain] : {std::pair<std::string_view, const char*>{"\u2212", "-"},
                                      {"\u2013", "-"},
                                      {"\u00A0", " "}}) {
        for (auto at = line.find(sign); at != nowhere; at = line.find(sign, at))
            line.replace(at, sign.size(), plain);
    }
    return line;
}

Cells cells_of(std::string_view line) {
    if (line.find(';') != nowhere) return cut_at(line, ";");
    Cells by_commas = cut_at(line, ",");
    if (by_commas.size() > 1 && std::ranges::none_of(by_commas, holds_several_numbers))
        return by_commas;
    return cut_at(without_blanks(line), blanks);
}

Cells cells_between_tabs(std::string_view line) { return cut_at(line, "\t"); }

bool starts_as_number(std::string_view cell) {
    const std::size_t digit = cell.find_first_not_of("+-.");
    return digit <= 2 && digit < cell.size() && is_decimal_digit(cell[digit]);
}

// Fortran writes 1.0D-3, and 1.0-100 where the exponent has three digits.
std::optional<double> number_from(std::string cell) {
    if (cell.starts_with('+')) cell.erase(0, 1);
    std::ranges::replace(cell, ',', '.');
    std::ranges::replace_if(
        cell, [](char c) { return c == 'd' || c == 'D' || c == 'q' || c == 'Q'; }, 'e');
    const std::size_t sign = cell.find_last_of("+-");
    if (sign != nowhere && sign > 0 && sign + 4 == cell.size() &&
        is_decimal_digit(cell[sign - 1]) && cell.find('.') != nowhere)
        cell.insert(sign, "e");
    double value = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (error != std::errc{} || end != cell.data() + cell.size() || !std::isfinite(value))
        return std::nullopt;
    return value;
}

bool comma_may_group_thousands(std::string_view cell) {
    cell.remove_prefix(std::min(cell.size(), cell.find_first_not_of("+-")));
    const std::size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell.front() != '0' &&
           starts_with_three_digits(cell.substr(comma + 1));
}

bool space_may_group_thousands(std::string_view line) {
    line = without_blanks(line.substr(0, line.find_first_of("#!%")));
    for (const std::string_view space : {"\u00A0", " "}) {
        if (space == " " && line.find('\t') == nowhere) continue;
        for (auto at = line.find(space); at != nowhere; at = line.find(space, at + 1)) {
            const std::size_t start = line.substr(0, at).find_last_not_of("0123456789") + 1;
            const bool is_whole =
                start < at && at - start <= 3 && (start == 0 || line[start - 1] != '.');
            if (is_whole && starts_with_three_digits(line.substr(at + space.size()))) return true;
        }
    }
    return false;
}

}  // namespace larmor::acc
