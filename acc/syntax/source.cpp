#include "acc/syntax/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace larmor::acc {
namespace {

Place place_in_case(Place origin, std::string_view before) {
    // Escapes and line breaks part an expression's text from its line: then point at its start.
    const auto start = static_cast<std::size_t>(std::max(origin.column, 1) - 1);
    const std::string_view line = origin.line_text;
    if (start <= line.size() && line.substr(start).starts_with(before)) {
        origin.column += static_cast<int>(before.size());
    }
    return origin;
}

}  // namespace

Place Location::place() const {
    const std::string_view text = source->text;
    const std::string_view before = text.substr(0, offset);
    if (source->origin) return place_in_case(*source->origin, before);
    const std::size_t start = before.rfind('\n') + 1;  // npos + 1 is 0
    return {.file = source->name,
            .line = static_cast<int>(std::count(before.begin(), before.end(), '\n')) + 1,
            .column = static_cast<int>(before.size() - start) + 1,
            .line_text = std::string(text.substr(start, text.find('\n', start) - start))};
}

std::string Location::file_and_line() const {
    const Place found = place();
    return found.line == 0 ? found.file : fmt::format("{}:{}", found.file, found.line);
}

}  // namespace larmor::acc
