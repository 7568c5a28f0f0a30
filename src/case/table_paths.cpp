#include "case/table_paths.hpp"

namespace larmor {

std::string with_table_paths(std::string_view expression,
                             const std::function<std::string(const std::string&)>& replace) {
    constexpr std::string_view name = "table";
    constexpr auto nowhere = std::string_view::npos;
    std::string text;
    std::size_t copied = 0;
    for (std::size_t at = expression.find(name); at != nowhere;
         at = expression.find(name, std::max(copied, at + 1))) {
        const std::size_t open = expression.find_first_not_of("( \t\n", at + name.size());
        if (open == nowhere || (expression[open] != '"' && expression[open] != '\'')) continue;
        const std::size_t close = expression.find(expression[open], open + 1);
        if (close == nowhere) break;
        const std::string path =
            replace(std::string(expression.substr(open + 1, close - open - 1)));
        const char quote = path.find('"') == nowhere ? '"' : '\'';
        text.append(expression.substr(copied, open - copied)).append(quote + path + quote);
        copied = close + 1;
    }
    return text.append(expression.substr(copied));
}

}  // namespace larmor
