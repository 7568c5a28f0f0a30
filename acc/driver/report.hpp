#pragma once

#include <string>
#include <vector>

#include "acc/emit/emit.hpp"
#include "acc/ir/program.hpp"

namespace larmor::acc {

// What each kernel costs on the CPU and on each of its CUDA schedules, or on the one named.
// Registers, spills and occupancy come from NVRTC; without it the report says so.
std::string report_on(const Program& program, const Emitter& cuda, const std::string& schedule);

// The schedule of this name, or the plain one if the name is empty or the kernel has no choice.
Schedule chosen_schedule(const Emitter& emitter, const Kernel& kernel, const std::string& name);

}  // namespace larmor::acc
