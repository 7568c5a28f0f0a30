#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace larmor {

// An expression in which the file of each table("FILE", ...) is replaced.
std::string with_table_paths(std::string_view expression,
                             const std::function<std::string(const std::string&)>& replace);

}  // namespace larmor
