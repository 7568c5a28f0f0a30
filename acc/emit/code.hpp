#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

namespace larmor::acc {

// Source text that keeps track of its indentation.
class Code {
public:
    explicit Code(int depth = 0) : depth_(depth) {}

    template <class... Values>
    void line(fmt::format_string<Values...> format, Values&&... values) {
        text_.append(4 * static_cast<std::size_t>(depth_), ' ');
        text_ += fmt::format(format, std::forward<Values>(values)...) + '\n';
    }

    // Starts a braced block.
    template <class... Values>
    void open(fmt::format_string<Values...> format, Values&&... values) {
        line("{} {{", fmt::format(format, std::forward<Values>(values)...));
        ++depth_;
    }
    void close(const char* ending = "") {
        --depth_;
        line("}}{}", ending);
    }

    void blank() { text_ += '\n'; }
    void append(const std::string& text) { text_ += text; }
    const std::string& text() const { return text_; }

private:
    int depth_;
    std::string text_;
};

}  // namespace larmor::acc
