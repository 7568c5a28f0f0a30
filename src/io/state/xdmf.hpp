#pragma once

#include <string>
#include <string_view>

#include "io/state/header.hpp"

namespace larmor {

// The element for one snapshot, whose path `file` starts at the index's folder.
std::string xdmf_grid(const std::string& file, const StateHeader& header);

// The index: those elements as a series in time.
std::string xdmf_document(std::string_view grids);

}  // namespace larmor
