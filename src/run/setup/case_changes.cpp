#include "run/setup/case_changes.hpp"
#include "case/table_paths.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

namespace larmor {
namespace {

using ValuesByKey = std::map<std::string, std::string>;

std::string entry_text(const Entry& entry) {
    if (entry.is_scalar()) return entry.text;
    std::vector<std::string> items;
    for (const Entry& child : entry.children) items.push_back(entry_text(child));
    return "[" + fmt::to_string(fmt::join(items, ", ")) + "]";
}

void flatten(const Entry& table, const std::string& prefix, ValuesByKey& values) {
    for (const Entry& entry : table.children) {
        if (entry.kind == Entry::Kind::table) {
            flatten(entry, prefix + entry.key + ".", values);
        } else if (!entry.children.empty() && entry.children.front().kind == Entry::Kind::table) {
            for (int number = 1; const Entry& element : entry.children) {
                flatten(element, fmt::format("{}{}.{}.", prefix, entry.key, number++), values);
            }
        } else {
            values[prefix + entry.key] = entry_text(entry);
        }
    }
}

// Parameters go by the value in effect, and models and tables by their text, not by where they lie.
ValuesByKey settings_by_key(const std::string& case_text,
                            const std::vector<std::pair<std::string, std::string>>& parameters) {
    ValuesByKey values;
    flatten(CaseDocument::from_text(case_text, "the checkpoint's case", {}).root(), "", values);
    values.erase("model");
    for (const auto& [name, value] : parameters) values["parameters." + name] = value;
    for (auto& [key, value] : values)
        value = with_table_paths(value, [](const std::string& path) {
            return std::filesystem::path(path).filename().string();
        });
    return values;
}

bool has_word(std::string_view text, std::string_view word) {
    const auto is_in_word = [&](std::size_t at) {
        return at < text.size() &&
               (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        if (!is_in_word(at - 1) && !is_in_word(at + word.size())) return true;
    }
    return false;
}

// `given` is the case as it was written, since a parameter's value in effect names no constant.
bool acts_only_at_start(const std::string& key, const ValuesByKey& given, const Problem& problem) {
    const std::size_t dot = key.find('.');
    const std::string name = key.substr(dot + 1, key.find('.', dot + 1) - dot - 1);
    if (key == "seed")
        return problem.program.equations.draws.empty() && problem.initialized.empty();
    if (key.starts_with("initial.")) return !sets_any_of(name, problem.initialized);
    if (!key.starts_with("constants.")) return false;
    // Constants that depend on each other in a cycle have been refused.
    return std::ranges::all_of(given, [&](const auto& entry) {
        const auto& [user, text] = entry;
        return user == key || !has_word(text, name) || acts_only_at_start(user, given, problem);
    });
}

std::string quoted_for_shell(const std::string& word) {
    if (word.find_first_of(" \t'\"\\$&|;<>()[]{}*?!#`") == std::string::npos) return word;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
    return quoted + "'";
}

}  // namespace

void log_changes(const Problem& problem, const Checkpoint& checkpoint, Log& log) {
    const RunRecord& record = checkpoint.record;
    const std::string text = problem.document.render();
    const ValuesByKey given = settings_by_key(text, {});
    ValuesByKey before = settings_by_key(record.case_text, record.parameters);
    ValuesByKey now = settings_by_key(text, problem.parameters);
    for (const auto& [key, value] : before) now.try_emplace(key, "unset");
    std::vector<std::string> idle;
    for (const auto& [key, value] : now) {
        const std::string& old = before.try_emplace(key, "unset").first->second;
        if (old == value) continue;
        log.item("changed", fmt::format("{}: {} -> {}", key, old, value));
        if (given.contains(key) && acts_only_at_start(key, given, problem)) idle.push_back(key);
    }
    for (const acc::SourceText& source : problem.sources) {
        if (std::ranges::count(record.sources, source.text, &acc::SourceText::text) == 0) {
            log.item("changed", "the text of " + source.name);
        }
    }
    if (idle.empty()) return;
    log.warn(fmt::format(
        "the change of {} has no effect, since a resumed run takes its state and time from the "
        "checkpoint; to alter them, start a new run with {} as initial.file",
        fmt::join(idle, ", "), checkpoint.path.string()));
}

bool sets_any_of(const std::string& key, const std::vector<std::string>& fields) {
    return std::ranges::count(fields, key) + std::ranges::count(fields, key + "x") > 0;
}

std::string arguments_to_start_from(const Checkpoint& checkpoint, const Case& settings) {
    std::string words = quoted_for_shell("initial.file=" + checkpoint.path.string());
    for (const Binding& value : settings.initial.values) {
        if (sets_any_of(value.name, checkpoint.fields))
            words += fmt::format(" initial.{0}={0}", value.name);
    }
    const double time = checkpoint.record.time;
    if (!settings.time.end || *settings.time.end > time)
        words += fmt::format(" initial.time={}", time);
    const std::filesystem::path folder = canonical(absolute(checkpoint.path).parent_path());
    return words + " -o " +
           quoted_for_shell(
               proximate(folder.parent_path() / (folder.filename().string() + ".new")));
}

}  // namespace larmor
