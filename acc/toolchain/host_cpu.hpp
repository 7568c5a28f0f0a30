#pragma once

#include <string>

#include "acc/emit/target.hpp"

namespace larmor::acc {

// This machine's CPU, with one thread. LARMOR_VECTOR_BYTES may narrow its vectors.
Target host_target();

// For people: "AMD EPYC (AVX-512)".
std::string describe_host_cpu();

}  // namespace larmor::acc
