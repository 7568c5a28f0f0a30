#pragma once

#include <string>
#include <vector>

#include "acc/syntax/table_cells.hpp"
#include "base/error.hpp"

namespace larmor::acc {

// A text file of columns, as docs/tables.md describes it. All here throws InputError, with the
// line.
class TableFile {
public:
    // `name` is for messages.
    TableFile(const std::string& text, std::string name);

    int columns() const { return static_cast<int>(rows_.front().cells.size()); }
    const std::vector<Cells>& headings() const {
        return headings_;
    }  // each line that could be them

    // From 0, in the order in which the first column rises.
    std::vector<double> column(int number) const;
    int line_of_least() const { return rows_.front().line; }
    int line_of_greatest() const { return rows_.back().line; }

    struct Row {
        int line = 0;
        std::string text;
        Cells cells;
    };

private:
    [[noreturn]] void refuse(const Row& row, const std::string& complaint) const;
    void take_rows(std::vector<Row> lines);
    void keep_cells_between_tabs();
    void square_off();
    void read_header();
    void refuse_numbers_that_label() const;
    void check_thousands() const;
    void put_in_order();
    double number_in(const Row& row, int column) const;

    std::string name_;
    std::vector<Row> header_, rows_;
    std::vector<Cells> headings_;
};

}  // namespace larmor::acc
