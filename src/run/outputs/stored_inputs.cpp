#include "run/outputs/stored_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "io/files.hpp"

namespace larmor {
namespace {

namespace fs = std::filesystem;

constexpr const char* model_folder = "model_source";
constexpr std::string_view stored_case_heading = "# The case as Larmor ran it.";
constexpr std::string_view original_label = " It came from ";

std::string heading_of(const fs::path& file) {
    std::string first_line;
    std::getline(std::ifstream(file), first_line);
    return first_line;
}

// A case.toml of the user's own, as with `-o .`, stays as it is.
const char* stored_case_name(const fs::path& folder, bool replace) {
    constexpr const char *usual = "case.toml", *beside = "case.used.toml";
    if (fs::exists(folder / beside)) return beside;
    const bool is_ours = replace && heading_of(folder / usual).starts_with(stored_case_heading);
    return is_ours || !fs::exists(folder / usual) ? usual : beside;
}

// The user's files keep their places relative to one another, so that imports find them. The model
// goes deep enough that "../common.ac" stays inside.
std::vector<fs::path> source_copies(const std::vector<acc::SourceText>& sources) {
    std::ptrdiff_t depth = 0;
    for (const acc::SourceText& source : sources) {
        depth = std::max(depth, std::ranges::count(fs::path(source.name), ".."));
    }
    fs::path home = model_folder;
    for (; depth > 0; --depth) home /= "inner";

    std::vector<fs::path> copies;
    for (const acc::SourceText& source : sources) {
        const fs::path folder = source.shipped ? fs::path(model_folder) / "shipped" : home;
        copies.push_back((folder / fs::path(source.name).relative_path()).lexically_normal());
    }
    return copies;
}

void remove_other_sources(const fs::path& folder, const std::vector<fs::path>& kept) {
    std::vector<fs::path> stale;
    for (const auto& entry : fs::recursive_directory_iterator(folder / model_folder)) {
        const bool is_kept = std::ranges::count(kept, entry.path().lexically_relative(folder)) > 0;
        if (entry.path().extension() == ".ac" && !is_kept) stale.push_back(entry.path());
    }
    for (const fs::path& file : stale) fs::remove(file);
}

// The original is named from the folder, so that the two can be moved together.
std::string heading_for(const CaseDocument& document, const fs::path& stored) {
    const fs::path original = document.root().place.file;
    std::error_code error;
    if (fs::equivalent(original, stored, error)) return heading_of(stored);
    const std::string name =
        fs::relative(fs::absolute(original, error), fs::absolute(stored).parent_path(), error);
    const bool fits_comment =
        std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
    if (!fs::is_regular_file(original, error) || name.empty() || !fits_comment)
        return std::string(stored_case_heading);
    return fmt::format("{}{}{}", stored_case_heading, original_label, name);
}

}  // namespace

void store_inputs(const Problem& problem, const fs::path& folder, bool replace) {
    const std::vector<fs::path> copies = source_copies(problem.sources);
    for (std::size_t i = 0; i < copies.size(); ++i) {
        fs::create_directories(folder / copies[i].parent_path());
        write_atomically(folder / copies[i], problem.sources[i].text);
    }
    CaseDocument document = problem.document;
    std::map<fs::path, std::string> tables;
    for (std::size_t i = 0; i < copies.size(); ++i) {
        const acc::SourceText& source = problem.sources[i];
        if (source.shipped) continue;
        for (const std::string& key : source.keys) document.set_text(key, copies[i]);
        if (!source.table.empty()) tables[source.table] = copies[i];
    }
    document.use_copied_tables(tables);
    const fs::path stored = folder / stored_case_name(folder, replace);
    write_atomically(stored,
                     fmt::format("{}\n{}", heading_for(document, stored), document.render()));
    if (replace) remove_other_sources(folder, copies);
}

std::vector<fs::path> stored_inputs_in(const fs::path& folder) {
    std::vector<fs::path> names{stored_case_name(folder, true), model_folder};
    std::erase_if(names, [&](const fs::path& name) { return !fs::exists(folder / name); });
    return names;
}

bool is_stored_case(const fs::path& file) {
    const fs::path folder = file.parent_path();
    return file.filename() == stored_case_name(folder, true) && fs::exists(folder / model_folder) &&
           heading_of(file).starts_with(stored_case_heading);
}

std::optional<fs::path> stored_case_in(const fs::path& folder) {
    if (!is_directory(folder)) return std::nullopt;
    const fs::path beside = folder / "case.used.toml",
                   file = fs::exists(beside) ? beside : folder / "case.toml";
    return fs::exists(file) ? std::optional(file) : std::nullopt;
}

std::optional<fs::path> original_case_of(const fs::path& folder) {
    const std::string start = fmt::format("{}{}", stored_case_heading, original_label);
    const std::string heading = heading_of(folder / stored_case_name(folder, true));
    if (!heading.starts_with(start)) return std::nullopt;
    return folder / heading.substr(start.size());
}

}  // namespace larmor
