#include "run/folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace larmor {
namespace {

namespace fs = std::filesystem;

// The checkpoints come first, so that a kill while clearing leaves nothing to resume from.
constexpr std::array result_files{"checkpoint.previous.h5", "checkpoint.h5",
                                  "checkpoint.damaged.h5",  "snapshots.xdmf",
                                  run_files::series,        run_files::timeline};

constexpr const char* model_folder = "model_source";
constexpr std::string_view stored_case_heading = "# The case as Larmor ran it.";

// A case.toml of the user's own, as with `-o .`, stays as it is.
fs::path stored_case_path(const fs::path& folder) {
    const fs::path usual = folder / "case.toml";
    std::string first_line;
    std::getline(std::ifstream(usual), first_line);
    const bool ours = !fs::exists(usual) || first_line.starts_with(stored_case_heading);
    return ours ? usual : folder / "case.used.toml";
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

bool is_result(const fs::path& file, const fs::path& folder) {
    std::error_code missing;
    for (const char* name : result_files) {
        if (fs::equivalent(file, folder / name, missing)) return true;
    }
    return fs::equivalent(fs::absolute(file).parent_path(), folder / "snapshots", missing);
}

}  // namespace

std::optional<std::string> result_in(const fs::path& folder) {
    std::vector<std::string> names(result_files.begin(), result_files.end());
    for (const std::string name : {"snapshots", run_files::spectra, run_files::averages,
                                   run_files::slices, run_files::histograms}) {
        names.push_back(name + "/000000.h5");
    }
    for (const std::string& name : names) {
        if (fs::exists(folder / name)) return name;
    }
    return std::nullopt;
}

RunFolder::RunFolder(fs::path path, Reuse reuse) : path_(std::move(path)), reuse_(reuse) {
    if (fs::exists(path_) && !fs::is_directory(path_)) {
        throw InputError(fmt::format("{} is not a folder; name another with -o", path_.string()));
    }
    // Taking a lock makes its file, which has to wait until the input is known to be good.
    if (fs::exists(path_ / ".lock")) lock_.emplace(path_);
    refuse_if_used();
}

void RunFolder::claim(const Problem& problem, bool continued) {
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) throw std::system_error(error, "cannot make the folder " + path_.string());
    if (!lock_) {
        lock_.emplace(path_);
        refuse_if_used();
    }
    if (!continued) clear(problem);
    store_inputs(problem);
}

void RunFolder::refuse_if_used() const {
    if (reuse_ != Reuse::refuse) return;
    if (const auto result = result_in(path_)) {
        throw InputError(fmt::format(
            "{} already holds a run ({}). Continue it with --resume, replace it with --overwrite, "
            "or name another folder with -o",
            path_.string(), *result));
    }
}

// The numbered files are their writers' to remove.
void RunFolder::clear(const Problem& problem) const {
    if (const auto& file = problem.settings.initial.file; file && is_result(*file, path_)) {
        throw InputError(problem.settings.place_of("initial.file"),
                         "starting anew in this folder would delete initial.file; copy it "
                         "elsewhere, or name another folder with -o");
    }
    for (const char* name : result_files) {
        fs::remove(path_ / name);
        fs::remove(partial_path(path_ / name));
    }
    if (reuse_ == Reuse::overwrite) fs::remove(path_ / run_files::log);
}

void RunFolder::store_inputs(const Problem& problem) const {
    const std::vector<fs::path> copies = source_copies(problem.sources);
    for (std::size_t i = 0; i < copies.size(); ++i) {
        fs::create_directories(path_ / copies[i].parent_path());
        write_atomically(path_ / copies[i], problem.sources[i].text);
    }
    CaseDocument document = problem.document;
    if (!problem.sources.front().shipped) document.set_text("model", copies.front());
    write_atomically(stored_case_path(path_),
                     fmt::format("{}\n{}", stored_case_heading, document.render()));

    std::vector<fs::path> stale;
    for (const auto& entry : fs::recursive_directory_iterator(path_ / model_folder)) {
        const bool copied = std::ranges::count(copies, entry.path().lexically_relative(path_)) > 0;
        if (entry.path().extension() == ".ac" && !copied) stale.push_back(entry.path());
    }
    for (const fs::path& file : stale) fs::remove(file);
}

}  // namespace larmor
