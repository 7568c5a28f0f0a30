#pragma once

#include <gmock/gmock.h>

#include <stdexcept>
#include <string>

namespace larmor {

/// Matches a callable that throws a std::runtime_error whose message holds the text.
inline auto fails_with(const std::string& text) {
    return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(text));
}

}  // namespace larmor
