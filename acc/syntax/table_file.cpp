#include "acc/syntax/table_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>

namespace larmor::acc {
namespace {

using Row = TableFile::Row;

constexpr std::string_view blanks = " \t";

std::string_view without_blanks(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

// What papers and spreadsheets put for a space or a minus sign.
std::string in_ascii(std::string line) {
    for (const auto& [sign, plain] : {std::pair<std::string_view, const char*>{"\u2212", "-"},
                                      {"\u2013", "-"},
                                      {"\u00A0", " "}}) {
        for (auto at = line.find(sign); at != std::string::npos; at = line.find(sign, at))
            line.replace(at, sign.size(), plain);
    }
    return line;
}

// Within double quotes nothing separates. A run of blanks is one separator.
std::vector<std::string> cut_at(std::string_view line, std::string_view separators) {
    std::vector<std::string> cells(1);
    bool is_quoted = false;
    for (const char c : line) {
        if (c == '"') {
            is_quoted = !is_quoted;
        } else if (is_quoted || separators.find(c) == std::string_view::npos) {
            cells.back() += c;
        } else if (separators != blanks || !cells.back().empty()) {
            cells.emplace_back();
        }
    }
    for (std::string& cell : cells) cell = std::string(without_blanks(cell));
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

bool starts_as_number(std::string_view cell) {
    const std::size_t digit = cell.find_first_not_of("+-.");
    return digit <= 2 && digit < cell.size() && is_decimal_digit(cell[digit]);
}

// In "1,5 2,5" the commas are decimal ones.
std::vector<std::string> cells_of(std::string_view line) {
    if (line.find(';') != std::string_view::npos) return cut_at(line, ";");
    std::vector<std::string> by_commas = cut_at(line, ",");
    const auto holds_two_numbers = [](const std::string& cell) {
        return starts_as_number(cell) && cell.find_first_of(blanks) != std::string::npos;
    };
    const bool has_commas = by_commas.size() > 1 || by_commas != cut_at(line, "");
    if (has_commas && std::ranges::none_of(by_commas, holds_two_numbers)) return by_commas;
    const bool has_tabs = without_blanks(line).find('\t') != std::string_view::npos;
    const bool is_heading = !starts_as_number(without_blanks(line));
    return cut_at(
        line, has_tabs && is_heading && line.find('"') == std::string_view::npos ? "\t" : blanks);
}

// Fortran writes 1.0D-3, and 1.0-100 where the exponent has three digits.
std::optional<double> number_from(std::string cell) {
    if (cell.starts_with('+')) cell.erase(0, 1);
    std::ranges::replace(cell, ',', '.');
    std::ranges::replace_if(
        cell, [](char c) { return c == 'd' || c == 'D' || c == 'q' || c == 'Q'; }, 'e');
    const std::size_t sign = cell.find_last_of("+-");
    if (sign != std::string::npos && sign > 0 && sign + 4 == cell.size() &&
        is_decimal_digit(cell[sign - 1]) && cell.find('.') != std::string::npos)
        cell.insert(sign, "e");
    double value = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (error != std::errc{} || end != cell.data() + cell.size() || !std::isfinite(value))
        return std::nullopt;
    return value;
}

std::size_t start_of_comment(std::string_view line) {
    return std::min(line.find_first_of("#!%"), line.find("//"));
}

bool is_data(const Row& row) {
    const auto numbers = std::ranges::count_if(row.cells, starts_as_number);
    const bool has_words = std::ranges::any_of(row.cells, [](const std::string& cell) {
        return !cell.empty() && !starts_as_number(cell);
    });
    if (row.cells.empty() || !has_words) return numbers > 0;
    return starts_as_number(row.cells.front()) && 2 * numbers >= std::ssize(row.cells);
}

bool is_a_rule(const Row& row) { return row.text.find_first_not_of("-=_ \t") == std::string::npos; }

// As in 1,500, which could as well be 1.5.
bool may_group_thousands(std::string_view cell) {
    cell.remove_prefix(std::min(cell.size(), cell.find_first_not_of("+-")));
    const std::size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell.front() != '0' &&
           std::ranges::all_of(cell.substr(comma + 1), is_decimal_digit);
}

}  // namespace

TableFile::TableFile(const std::string& text, std::string name) : name_(std::move(name)) {
    std::vector<Row> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        const std::string plain = in_ascii(line);
        lines.push_back({static_cast<int>(lines.size()) + 1, line,
                         cells_of(std::string_view(plain).substr(0, start_of_comment(plain)))});
    }
    take_rows(std::move(lines));
    check_commas();
    put_in_order();
}

std::vector<double> TableFile::column(int number) const {
    std::vector<double> values;
    values.reserve(rows_.size());
    for (const Row& row : rows_) values.push_back(number_in(row, number));
    return values;
}

void TableFile::refuse(const Row& row, const std::string& complaint) const {
    throw InputError({name_, row.line, 1, row.text}, complaint);
}

void TableFile::take_rows(std::vector<Row> lines) {
    std::vector<Row> header;
    for (Row& row : lines) {
        if (is_data(row)) {
            rows_.push_back(std::move(row));
        } else if (rows_.empty()) {
            header.push_back(std::move(row));
        } else if (!row.cells.empty() && !is_a_rule(row)) {
            refuse(row, fmt::format("this is no row of numbers, though line {} before it is; start "
                                    "a comment with #",
                                    rows_.back().line));
        }
    }
    // Some programs start with the number of rows.
    if (rows_.size() > 2 && rows_[0].cells == std::vector{std::to_string(rows_.size() - 1)} &&
        rows_[1].cells.size() > 1)
        rows_.erase(rows_.begin());
    if (rows_.size() < 2)
        throw InputError({name_},
                         fmt::format("a table needs at least two rows of numbers, and this has {}",
                                     rows_.size()));
    check_shape(header);
}

void TableFile::check_shape(const std::vector<Row>& header) {
    const Row& first = rows_.front();
    for (const Row& row : rows_) {
        if (row.cells.size() == first.cells.size()) continue;
        refuse(row, fmt::format("this row has {} columns, and line {} has {}; fill in any missing "
                                "value, and start a title with #",
                                row.cells.size(), first.line, first.cells.size()));
    }
    if (columns() < 2) refuse(first, "a table needs at least two columns");

    for (const Row& row : header) {
        const bool is_as_wide = std::ssize(row.cells) == columns();
        if (is_as_wide && std::all_of(row.cells.begin() + 1, row.cells.end(), starts_as_number))
            refuse(row,
                   fmt::format("'{}' is not a number; if this line is a title, start it with #",
                               row.cells.front()));
        if (is_as_wide && row.cells.front().empty())
            refuse(row,
                   "the first column has no heading, so it may only number the rows; remove it, or "
                   "name it");
        const std::size_t words = row.text.find_first_not_of("#!%/ \t");
        std::vector<std::string> names =
            cells_of(std::string_view(row.text).substr(std::min(words, row.text.size())));
        if (std::ssize(names) == columns() && !is_a_rule(row)) headings_ = std::move(names);
    }
}

void TableFile::check_commas() const {
    const Row* with_comma = nullptr;
    bool has_points = false, is_decimal = false;
    for (const Row& row : rows_) {
        for (const std::string& cell : row.cells) {
            if (!starts_as_number(cell)) continue;
            has_points |= cell.find('.') != std::string::npos;
            if (cell.find(',') == std::string::npos) continue;
            if (with_comma == nullptr) with_comma = &row;
            is_decimal |= !may_group_thousands(cell);
        }
    }
    if (with_comma == nullptr || (is_decimal && !has_points)) return;
    refuse(
        *with_comma,
        "a comma here could separate columns, decimals or thousands; write decimals with a point, "
        "group no thousands, and put one kind of separator between the columns");
}

void TableFile::put_in_order() {
    const std::vector<double> knots = column(0);
    const bool falls = knots[1] < knots[0];
    for (std::size_t i = 1; i < knots.size(); ++i) {
        if (falls ? knots[i] < knots[i - 1] : knots[i] > knots[i - 1]) continue;
        refuse(rows_[i],
               fmt::format("the first column must only rise or only fall, and here it {} line {}",
                           knots[i] == knots[i - 1] ? "repeats" : "turns back from",
                           rows_[i - 1].line));
    }
    if (falls) std::ranges::reverse(rows_);
}

double TableFile::number_in(const Row& row, int column) const {
    const std::string& cell = row.cells.at(column);
    if (const std::optional<double> value = number_from(cell)) return *value;
    refuse(row, cell.empty()
                    ? fmt::format("column {} is empty here", column + 1)
                    : fmt::format("'{}' in column {} is not a finite number", cell, column + 1));
}

}  // namespace larmor::acc
