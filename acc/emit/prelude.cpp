#include "acc/emit/prelude.hpp"

#include <map>
#include <set>

namespace larmor::acc {
namespace {

void paste_once(std::string_view file_name, std::set<std::string_view>& pasted, std::string& out) {
    static const std::map<std::string_view, std::string_view> files{
#include "embedded/prelude.inc"
    };
    constexpr std::string_view include = "#include \"acc/prelude/";

    if (!pasted.insert(file_name).second) return;
    for (std::string_view rest = files.at(file_name); !rest.empty();) {
        const std::string_view line =
            rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
        rest.remove_prefix(line.size());
        if (line.starts_with(include)) {
            paste_once(line.substr(include.size(), line.rfind('"') - include.size()), pasted, out);
        } else if (!line.starts_with("#pragma once")) {
            out += line;
        }
    }
}

}  // namespace

std::string prelude_text(std::string_view file_name) {
    std::set<std::string_view> pasted;
    std::string text;
    paste_once(file_name, pasted, text);
    return text;
}

}  // namespace larmor::acc
