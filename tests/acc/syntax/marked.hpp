#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>

namespace larmor::acc {

/// A source with a mistake. '@' stands before the character that the caret must be under.
struct Marked {
    std::string marked;
    std::string message;

    std::string text() const { return std::string(marked).erase(marked.find('@'), 1); }

    /// Matches an error's position and the start of its message.
    auto matcher(const std::string& file) const {
        const std::string before = marked.substr(0, marked.find('@'));
        const auto line = std::count(before.begin(), before.end(), '\n') + 1;
        const std::size_t column = before.size() - (before.rfind('\n') + 1) + 1;
        return testing::HasSubstr(file + ":" + std::to_string(line) + ":" + std::to_string(column) +
                                  ": " + message);
    }
};

inline std::string repeated(const std::string& text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) all += text;
    return all;
}

}  // namespace larmor::acc
