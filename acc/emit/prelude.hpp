#pragma once

#include <string>
#include <string_view>

namespace larmor::acc {

// The text of a file of acc/prelude, with the files that it includes pasted in.
std::string prelude_text(std::string_view file_name);

}  // namespace larmor::acc
