#include "acc/syntax/table_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

namespace larmor::acc {
namespace {

using Row = TableFile::Row;

bool is_number(const std::string& cell) { return number_from(cell).has_value(); }

// Without the empty cells at the end.
std::size_t filled_width(const Cells& cells) {
    return cells.rend() - std::find_if(cells.rbegin(), cells.rend(),
                                       [](const std::string& cell) { return !cell.empty(); });
}

bool is_data(const Cells& cells) {
    const auto numbers = std::ranges::count_if(cells, starts_as_number);
    const auto words = std::ssize(cells) - numbers - std::ranges::count(cells, "");
    if (words == 0) return numbers > 0;
    return starts_as_number(cells[0]) &&
           (numbers >= words || (is_number(cells[0]) && is_number(cells[1])));
}

bool is_a_rule(const Row& row) { return row.text.find_first_not_of("-=_ \t") == std::string::npos; }

// Whether they are 0, 1, 2 and so on, or 1, 2, 3.
bool counts_up(const Cells& cells) {
    for (int number = cells.front() == "0" ? 0 : 1; const std::string& cell : cells) {
        if (cell != std::to_string(number++)) return false;
    }
    return true;
}

// Of a line before the data, which may be a comment. A heading between tabs may have spaces.
Cells words_in_header(const Row& row) {
    const std::string text =
        row.text.substr(std::min(row.text.size(), row.text.find_first_not_of("#!%/ ")));
    Cells words = text.find('\t') != std::string::npos ? cells_between_tabs(text) : cells_of(text);
    std::erase(words, "");
    return words;
}

}  // namespace

TableFile::TableFile(const std::string& text, std::string name) : name_(std::move(name)) {
    std::vector<Row> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(
            {static_cast<int>(lines.size()) + 1, line, cells_of(plain_table_line(line))});
    take_rows(std::move(lines));
    check_thousands();
    keep_cells_between_tabs();
    square_off();
    read_header();
    refuse_numbers_that_label();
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
    for (Row& row : lines) {
        if (is_data(row.cells)) {
            rows_.push_back(std::move(row));
            continue;
        }
        const bool is_text = filled_width(row.cells) > 0 && !is_a_rule(row);
        // Some programs number the columns above their names.
        if (is_text && rows_.size() == 1 && counts_up(rows_[0].cells) && header_.empty())
            rows_.clear();
        if (rows_.empty())
            header_.push_back(std::move(row));
        else if (is_text)
            refuse(row, fmt::format("this is no row of numbers, though line {} before it is; start "
                                    "a comment with #",
                                    rows_.back().line));
    }
    // And some start with the number of rows.
    if (rows_.size() > 2 && rows_[0].cells == Cells{std::to_string(rows_.size() - 1)} &&
        rows_[1].cells.size() > 1)
        rows_.erase(rows_.begin());
    if (rows_.size() < 2)
        throw InputError({name_},
                         fmt::format("a table needs at least two rows of numbers, and this has {}",
                                     rows_.size()));
}

// Two tabs in a row either align the columns or hold an empty cell. If every row has as many tabs,
// the headings or the other rows tell.
void TableFile::keep_cells_between_tabs() {
    std::vector<Cells> cut;
    std::set<std::vector<bool>> holes;
    for (const Row& row : rows_) {
        const Cells& cells = cut.emplace_back(cells_between_tabs(plain_table_line(row.text)));
        if (cells.size() == 1 || cells.size() != cut.front().size() ||
            row.text.find(';') != std::string::npos)
            return;
        std::vector<bool> are_empty;
        for (const std::string& cell : cells) are_empty.push_back(cell.empty());
        holes.insert(are_empty);
    }
    const auto heads_each = [&](const Row& row) {
        return row.text.find('\t') != std::string::npos &&
               words_in_header(row).size() == cut.front().size();
    };
    if (holes.size() == 1 && std::ranges::none_of(header_, heads_each)) return;
    for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i].cells = std::move(cut[i]);
}

// Empty cells at the end of a row may be separators to spare, or missing values.
void TableFile::square_off() {
    const Row& widest = *std::ranges::max_element(
        rows_, {}, [](const Row& row) { return filled_width(row.cells); });
    const std::size_t width = filled_width(widest.cells);
    for (Row& row : rows_) {
        if (row.cells.size() < width) {
            refuse(row, fmt::format("this row has {} columns, and line {} has {}; fill in any "
                                    "missing value, and start a title with #",
                                    row.cells.size(), widest.line, width));
        }
        row.cells.resize(width);
    }
    if (width < 2) refuse(rows_.front(), "a table needs at least two columns");
}

void TableFile::read_header() {
    for (const Row& row : header_) {
        const bool is_as_wide = static_cast<int>(filled_width(row.cells)) == columns();
        if (is_as_wide &&
            std::all_of(row.cells.begin() + 1, row.cells.begin() + columns(), is_number))
            refuse(row,
                   fmt::format("'{}' is not a number; if this line is a title, start it with #",
                               row.cells.front()));
        Cells words = words_in_header(row);
        if (std::ssize(words) == columns() && !is_a_rule(row) && !is_data(words))
            headings_.push_back(std::move(words));
    }
}

// Tables from data frames may number their rows, or head their columns with numbers.
void TableFile::refuse_numbers_that_label() const {
    Cells firsts;
    for (const Row& row : rows_) firsts.push_back(row.cells.front());
    for (const Row& row : header_) {
        const bool lacks_a_heading =
            std::ssize(words_in_header(row)) + 1 == columns() && filled_width(row.cells) > 0;
        if (lacks_a_heading && headings_.empty() &&
            (row.cells.front().empty() || (columns() > 2 && counts_up(firsts))))
            refuse(row,
                   "the first column has no heading, so it may only number the rows; remove it, or "
                   "name it");
    }

    const Row& first = rows_.front();
    const auto is_whole = [](const Row& row) {
        return std::ranges::none_of(row.cells, [](const std::string& cell) {
            return cell.find_first_of(".,eEdD") != std::string::npos;
        });
    };
    const bool may_label =
        counts_up(first.cells) ||
        first.cells == Cells{std::to_string(rows_.size() - 1), std::to_string(columns())};
    if (!may_label || rows_.size() < 3 || std::any_of(rows_.begin() + 1, rows_.end(), is_whole))
        return;
    const auto step = [&](std::size_t row, int column) {
        return number_in(rows_[row + 1], column) - number_in(rows_[row], column);
    };
    const bool is_in_line =
        std::abs(step(0, 0) - step(1, 0)) < 0.5 * std::abs(step(1, 0)) &&
        (!is_number(rows_[1].cells[1]) || std::abs(step(0, 1)) <= 4 * std::abs(step(1, 1)));
    if (!is_in_line)
        refuse(first,
               "this line may only count the columns or rows; start it with #, or write it with "
               "decimal points if it is data");
}

void TableFile::check_thousands() const {
    const Row* with_comma = nullptr;
    bool has_points = false, is_decimal = false;
    for (const Row& row : rows_) {
        if (space_may_group_thousands(row.text))
            refuse(row,
                   "a space here could separate columns or thousands; group no thousands, and put "
                   "one kind of separator between the columns");
        for (const std::string& cell : row.cells) {
            if (!starts_as_number(cell)) continue;
            has_points |= cell.find('.') != std::string::npos;
            if (cell.find(',') == std::string::npos) continue;
            if (with_comma == nullptr) with_comma = &row;
            is_decimal |= !comma_may_group_thousands(cell);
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
