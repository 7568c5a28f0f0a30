#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

namespace larmor {

/// Sets an environment variable (std::nullopt unsets it) until the end of the scope.
class ScopedEnv {
public:
    ScopedEnv(std::string name, const std::optional<std::string>& value) : name_(std::move(name)) {
        if (const char* current = std::getenv(name_.c_str())) previous_ = current;
        assign(value);
    }
    ScopedEnv(const ScopedEnv&) = delete;
    ScopedEnv& operator=(const ScopedEnv&) = delete;
    ~ScopedEnv() { assign(previous_); }

private:
    void assign(const std::optional<std::string>& value) const {
        if (value) {
            setenv(name_.c_str(), value->c_str(), 1);
        } else {
            unsetenv(name_.c_str());
        }
    }

    std::string name_;
    std::optional<std::string> previous_;
};

}  // namespace larmor
