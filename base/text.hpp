#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace larmor {

// A model or case file as UTF-8 with LF line ends and no byte-order mark, however it was saved.
// Throws InputError if it is missing, too large or not text.
std::string read_text_file(const std::filesystem::path& path, std::size_t most_mebibytes = 1);

// The same for bytes in memory. `name` is for messages.
std::string decode_text(std::string_view bytes, const std::string& name,
                        std::size_t most_mebibytes = 1);

// "; did you mean 'name'?" for the candidate nearest to `given`, or nothing if none is near.
std::string suggestion(std::string_view given, const std::vector<std::string>& candidates);

}  // namespace larmor
