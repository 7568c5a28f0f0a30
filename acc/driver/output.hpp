#pragma once

#include <string>

#include "acc/driver/request.hpp"

namespace larmor::acc {

// What `acc --emit KIND` prints. The kind is cuda, cpu, ir or report.
std::string output_for(const Request& request, const Program& program, const std::string& kind);

}  // namespace larmor::acc
