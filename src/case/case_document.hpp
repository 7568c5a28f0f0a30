#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "case/entry.hpp"

namespace larmor {

// A case as it was written, with overrides applied, before any key has been given a meaning.
class CaseDocument {
public:
    static CaseDocument from_file(const std::filesystem::path& path);

    // `name` is for messages, and relative paths in the text start at `folder`.
    static CaseDocument from_text(std::string_view text, const std::string& name,
                                  const std::filesystem::path& folder);

    // The standard benchmark, config/benchmark.toml, at 128^3.
    static CaseDocument benchmark();

    // Applies KEY=VALUE from the command line. Its paths start at the current folder.
    void set(std::string_view assignment);

    // Sets a key such as "model" or "initial.file" to a string, taken as it is.
    void set_text(std::string_view key, const std::string& text);

    // Removes a key of a table, or with "" of the top, if it is there.
    void remove(std::string_view table, std::string_view key);

    // Has each table() name the copy of its file, taken as it is.
    void use_copied_tables(const std::map<std::filesystem::path, std::string>& copies);

    // TOML that gives the same run. Paths that the user wrote become absolute, so that the text
    // works in any folder. Those given to set_text stay as they are.
    std::string render() const;

    const Entry& root() const { return root_; }

private:
    explicit CaseDocument(Entry root) : root_(std::move(root)) {}

    Entry root_;
};

}  // namespace larmor
