#pragma once

#include <functional>
#include <string_view>

#include "acc/ir/program.hpp"
#include "acc/ir/workload.hpp"

namespace larmor::acc {

// Called with a pass's name and the program as that pass leaves it.
using PassObserver = std::function<void(std::string_view, const Program&)>;

// Runs the passes. Throws InputError if a kernel is beyond a limit.
Program lower(Equations equations, Workload workload, const PassObserver& observer = {});

}  // namespace larmor::acc
