#include "cli/json.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

namespace larmor {
namespace {

std::string json_string(std::string_view text) {
    std::string result = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') result += '\\';
        const auto code = static_cast<unsigned char>(c);
        result += code < 0x20 ? fmt::format("\\u{:04x}", code) : std::string(1, c);
    }
    return result + '"';
}

}  // namespace

JsonObject& JsonObject::number(std::string_view key, double value) {
    return add(key, std::isfinite(value) ? fmt::format("{}", value) : "null");
}

JsonObject& JsonObject::flag(std::string_view key, bool value) {
    return add(key, value ? "true" : "false");
}

JsonObject& JsonObject::text(std::string_view key, std::string_view value) {
    return add(key, json_string(value));
}

JsonObject& JsonObject::triple(std::string_view key, Int3 value) {
    return add(key, fmt::format("[{}, {}, {}]", value.x, value.y, value.z));
}

JsonObject& JsonObject::object(std::string_view key, const JsonObject& value) {
    return add(key, value.render());
}

JsonObject& JsonObject::list(std::string_view key, const std::vector<JsonObject>& values) {
    std::string items;
    for (const JsonObject& value : values) items += (items.empty() ? "" : ", ") + value.render();
    return add(key, "[" + items + "]");
}

void JsonObject::print() const {
    if (std::puts(render().c_str()) < 0 || std::fflush(stdout) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
}

JsonObject& JsonObject::add(std::string_view key, const std::string& rendered) {
    members_ += (members_.empty() ? "" : ", ") + json_string(key) + ": " + rendered;
    return *this;
}

}  // namespace larmor
