#pragma once

#include <filesystem>

#include "comm/communicator.hpp"
#include "run/setup/log.hpp"
#include "run/setup/setup.hpp"

namespace larmor {

// The case that a run has stored, with the clock put back and the overrides applied.
CaseDocument case_for_branch(const std::filesystem::path& parent,
                             const std::vector<std::string>& overrides);

// That case, starting from the parent's latest checkpoint. [initial] keeps only what sets fields
// that the parent lacks. Collective.
Setup branch_from(const std::filesystem::path& parent, Setup setup, bool keeps_time,
                  const Communicator& ranks, Log& log);

}  // namespace larmor
