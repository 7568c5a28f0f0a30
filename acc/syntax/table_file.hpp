#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"

namespace larmor::acc {

// A text file of columns, as docs/tables.md describes it. All here throws InputError, with the
// line.
class TableFile {
public:
    // `name` is for messages.
    TableFile(const std::string& text, std::string name);

    int columns() const { return static_cast<int>(rows_.front().cells.size()); }
    const std::vector<std::string>& headings() const { return headings_; }  // or none

    // From 0, in the order in which the first column rises.
    std::vector<double> column(int number) const;
    int line_of_least() const { return rows_.front().line; }
    int line_of_greatest() const { return rows_.back().line; }

    struct Row {
        int line = 0;
        std::string text;
        std::vector<std::string> cells;
    };

private:
    [[noreturn]] void refuse(const Row& row, const std::string& complaint) const;
    void take_rows(std::vector<Row> lines);
    void check_shape(const std::vector<Row>& header);
    void check_commas() const;
    void put_in_order();
    double number_in(const Row& row, int column) const;

    std::string name_;
    std::vector<Row> rows_;
    std::vector<std::string> headings_;
};

}  // namespace larmor::acc
