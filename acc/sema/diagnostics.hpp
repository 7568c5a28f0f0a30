#pragma once

#include <string>
#include <vector>

#include "acc/sema/expander.hpp"
#include "acc/sema/loader.hpp"

namespace larmor::acc {

// One column for a number, and NAMEx, NAMEy and NAMEz for a vector.
std::vector<NamedNode> named_components(const Value& value, const std::string& name, Location at);

// The same for a diagnostic, which must be one value for the whole grid.
std::vector<NamedNode> diagnostic_columns(Expander& expander, const Symbol& diagnostic);

// An importer's report takes the place of an imported one of the same name.
std::vector<NamedNode> read_reports(Expander& expander, const LoadedModel& model);

void expect_whole_grid(const Graph& graph, const Value& value, std::string_view role, Location at);

}  // namespace larmor::acc
