#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "run/setup/problem.hpp"

namespace larmor {

// Writes the case and the model's files into a run's folder, so that the run can be repeated.
// Unless `replace`, the folder is new to Larmor, and whatever it holds is the user's.
void store_inputs(const Problem& problem, const std::filesystem::path& folder, bool replace);

// The names of what store_inputs left in a folder.
std::vector<std::filesystem::path> stored_inputs_in(const std::filesystem::path& folder);

// Whether this is the case that a run stored in its folder.
bool is_stored_case(const std::filesystem::path& file);

// The case that a run's folder holds, if it is one.
std::optional<std::filesystem::path> stored_case_in(const std::filesystem::path& folder);

// The case file that the folder's run was last given, other than its stored one, if that is known.
std::optional<std::filesystem::path> original_case_of(const std::filesystem::path& folder);

}  // namespace larmor
