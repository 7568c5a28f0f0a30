// Cuts one line of a table's file into cells, and reads their numbers.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace larmor::acc {

using Cells = std::vector<std::string>;

// Without its comment, and with ASCII for the spaces and minus signs of papers and spreadsheets.
std::string plain_table_line(std::string line);

// By the separator that the line uses. A run of spaces and tabs is one separator.
Cells cells_of(std::string_view line);

// With every tab a separator, so that cells may be empty.
Cells cells_between_tabs(std::string_view line);

bool starts_as_number(std::string_view cell);
std::optional<double> number_from(std::string cell);  // finite

// As in 1,500, which could as well be 1.5.
bool comma_may_group_thousands(std::string_view cell);

// As in "1 500" between tabs, or anywhere with a no-break space.
bool space_may_group_thousands(std::string_view line);

}  // namespace larmor::acc
