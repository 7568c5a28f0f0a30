#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/folder_lock.hpp"
#include "run/setup/problem.hpp"

namespace larmor {

// What to do with a folder that already holds a run.
enum class Reuse { refuse, resume, overwrite };

namespace run_files {
inline constexpr const char* series = "series.csv";
inline constexpr const char* derived = "derived.csv";
inline constexpr const char* log = "run.log";
inline constexpr const char* timeline = "timeline.json";
inline constexpr const char* spectra = "spectra";
inline constexpr const char* averages = "averages";
inline constexpr const char* slices = "slices";
inline constexpr const char* histograms = "histograms";
inline constexpr const char* structure = "structure";
inline constexpr const char* stop = "STOP";
}  // namespace run_files

// Where a job's outputs go. Only the first rank's lock is held.
struct OutputFolder {
    std::filesystem::path path;
    FolderLock lock;
};

// The name of a file that shows that a folder holds a run, if it does.
std::optional<std::string> result_in(const std::filesystem::path& folder);

// A run's folder, as the one rank that looks after it sees it. Outside model_source/, files that
// Larmor didn't write are never touched.
class RunFolder {
public:
    // Writes nothing. Throws InputError if the folder is in use, or used and not to be reused.
    RunFolder(std::filesystem::path path, Reuse reuse);

    // Makes and locks the folder, clears it unless a checkpoint is being continued, and stores what
    // it takes to repeat the run. Only Reuse::overwrite deletes results: a resume that has to start
    // anew moves them into the folder that this returns.
    std::optional<std::filesystem::path> claim(const Problem& problem, bool continued);

    const FolderLock& lock() const { return lock_; }

private:
    void refuse_if_used() const;
    void require_initial_file_elsewhere(const Case& settings) const;
    std::filesystem::path set_results_aside() const;
    void clear() const;

    std::filesystem::path path_;
    Reuse reuse_;
    FolderLock lock_;
};

}  // namespace larmor
