#include "run/outputs/folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "io/checkpoint.hpp"
#include "io/files.hpp"
#include "io/state/snapshot_index.hpp"
#include "run/outputs/stored_inputs.hpp"

namespace larmor {
namespace {

// The checkpoints come first, so that a kill while clearing leaves nothing to resume from.
constexpr std::array single_results{checkpoint_files::previous,
                                    checkpoint_files::latest,
                                    checkpoint_files::damaged,
                                    snapshot_files::index,
                                    run_files::series,
                                    run_files::timeline,
                                    snapshot_files::trajectory_index,
                                    run_files::derived};
constexpr std::array result_folders{
    snapshot_files::folder, run_files::spectra,           run_files::averages, run_files::slices,
    run_files::histograms,  snapshot_files::trajectories, run_files::structure};

std::vector<std::filesystem::path> kept_checkpoints_in(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> names;
    if (!is_directory(folder)) return names;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        const std::string digits = entry.path().stem().extension().string().erase(0, 1);
        int number = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
        if (name == checkpoint_files::kept(number)) names.emplace_back(name);
    }
    return names;
}

std::vector<std::filesystem::path> results_in(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> names(single_results.begin(), single_results.end());
    std::ranges::copy(kept_checkpoints_in(folder), std::back_inserter(names));
    for (const std::filesystem::path inner : result_folders) {
        for (const std::int64_t number : numbered_files(folder / inner)) {
            names.push_back(inner / numbered_name(number));
        }
    }
    std::erase_if(names, [&](const auto& name) { return !exists(folder / name); });
    return names;
}

std::filesystem::path new_folder_for_earlier(const std::filesystem::path& parent) {
    for (int number = 1;; ++number) {
        std::filesystem::path folder = parent / fmt::format("earlier.{}", number);
        if (create_directory(folder)) return folder;
    }
}

// A link usually leads to another file system, which its files can't be renamed out of.
void make_counterpart(const std::filesystem::path& folder,
                      const std::filesystem::path& counterpart) {
    if (is_symlink(folder)) {
        create_directory_symlink(canonical(new_folder_for_earlier(folder)), counterpart);
    } else {
        create_directory(counterpart);
    }
}

}  // namespace

std::optional<std::string> result_in(const std::filesystem::path& folder) {
    const std::vector<std::filesystem::path> names = results_in(folder);
    return names.empty() ? std::nullopt : std::optional(names.front().string());
}

RunFolder::RunFolder(std::filesystem::path path, Reuse reuse)
    : path_(std::move(path)), reuse_(reuse) {
    if (exists(path_) && !is_directory(path_)) {
        throw InputError(fmt::format("{} is not a folder; name another with -o", path_.string()));
    }
    // Taking a lock makes its file, which has to wait until the input is known to be good.
    if (exists(path_ / FolderLock::file_name)) lock_ = FolderLock(path_);
    refuse_if_used();
}

std::optional<std::filesystem::path> RunFolder::claim(const Problem& problem, bool continued) {
    lock_.confirm();
    std::error_code error;
    create_directories(path_, error);
    if (error) throw std::system_error(error, "cannot make the folder " + path_.string());
    const bool was_locked = lock_.is_held();
    if (!was_locked) {
        lock_ = FolderLock(path_);
        refuse_if_used();
    }
    const bool holds_results = result_in(path_).has_value();
    std::optional<std::filesystem::path> set_aside;
    if (!continued) {
        require_initial_file_elsewhere(problem.settings);
        if (holds_results && reuse_ == Reuse::resume) set_aside = set_results_aside();
        clear();
    }
    store_inputs(problem, path_, was_locked || holds_results);
    return set_aside;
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

void RunFolder::require_initial_file_elsewhere(const Case& settings) const {
    const auto& file = settings.initial.file;
    const auto is_the_file = [&](const std::filesystem::path& name) {
        std::error_code missing;
        return equivalent(*file, path_ / name, missing);
    };
    if (file && std::ranges::any_of(results_in(path_), is_the_file)) {
        throw InputError(settings.place_of("initial.file"),
                         "starting anew in this folder would delete initial.file; copy it "
                         "elsewhere, or name another folder with -o");
    }
}

// Their checkpoints may only have been moved, or purged by a cluster's scratch policy.
std::filesystem::path RunFolder::set_results_aside() const {
    std::filesystem::path aside = new_folder_for_earlier(path_);
    for (const std::filesystem::path& name : stored_inputs_in(path_)) {
        copy(path_ / name, aside / name, std::filesystem::copy_options::recursive);
    }
    for (const std::filesystem::path& name : results_in(path_)) {
        const std::filesystem::path inner = name.parent_path();
        if (!exists(aside / inner)) make_counterpart(path_ / inner, aside / inner);
        rename(path_ / name, aside / name);
    }
    return aside;
}

// The numbered files are their writers' to remove.
void RunFolder::clear() const {
    for (const char* name : single_results) {
        remove(path_ / name);
        remove(partial_path(path_ / name));
    }
    for (const std::filesystem::path& name : kept_checkpoints_in(path_)) remove(path_ / name);
    if (reuse_ == Reuse::overwrite) remove(path_ / run_files::log);
}

}  // namespace larmor
