#pragma once

#include <string>

namespace larmor::doubles {

// CUDA C++ as host C++: the shim, then the source with each kernel exported and its dynamic
// shared memory bound. Line numbers stay as they were.
std::string translate_to_host(std::string source);

}  // namespace larmor::doubles
