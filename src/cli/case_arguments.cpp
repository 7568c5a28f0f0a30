#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"

namespace larmor {

// A path may hold '=', as in nu=0.1/case.toml.
std::optional<std::string> CaseArguments::case_file() const {
    if (words.empty()) return std::nullopt;
    const std::string& first = words.front();
    std::error_code ignored;
    const bool is_path = first.find('=') == std::string::npos || first.ends_with(".toml") ||
                         std::filesystem::is_regular_file(first, ignored);
    return is_path ? std::optional(first) : std::nullopt;
}

bool CaseArguments::overrides(const std::string& key) const {
    return std::ranges::any_of(words, [&](std::string word) {
        std::erase(word, ' ');
        return word.starts_with(key + "=");
    });
}

CaseDocument CaseArguments::document(const std::vector<std::string>& defaults) const {
    const std::optional<std::string> file = case_file();
    CaseDocument document = file ? CaseDocument::from_file(*file) : CaseDocument::benchmark();
    if (!file) {
        for (const std::string& assignment : defaults) document.set(assignment);
    }
    for (std::size_t i = file ? 1 : 0; i < words.size(); ++i) document.set(words[i]);
    return document;
}

CaseDocument CaseArguments::required_document() const {
    if (!case_file()) throw InputError("name a case file first, such as config/dynamo.toml");
    return document();
}

}  // namespace larmor
