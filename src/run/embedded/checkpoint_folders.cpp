#include "run/embedded/checkpoint_folders.hpp"

#include <fmt/core.h>

#include <utility>

#include "comm/together.hpp"
#include "run/outputs/stored_inputs.hpp"
#include "run/setup/stored_state.hpp"

namespace larmor {
namespace {

namespace fs = std::filesystem;

// One spelling for a folder, whether or not it exists yet.
fs::path folder_identity(const fs::path& folder) {
    if (folder.empty()) throw InputError("the folder's name is empty");
    if (fs::exists(folder) && !fs::is_directory(folder)) {
        throw InputError(fmt::format("{} is not a folder", folder.string()));
    }
    return fs::weakly_canonical(fs::absolute(folder)) / "";
}

}  // namespace

CheckpointFolders::CheckpointFolders(const std::optional<fs::path>& origin, ResumePoint point,
                                     Communicator ranks, Log& log)
    : ranks_(std::move(ranks)), point_(std::move(point)) {
    if (!origin) return;
    together(ranks_, [&] {
        if (!ranks_.is_root()) return;
        origin_ = folder_identity(*origin);
        own_.insert(origin_);
    });
    together(ranks_, [&] {
        if (point_.checkpoint) return;
        throw InputError(fmt::format("{} has no checkpoint to resume", origin->string()));
    });
    if (!point_.fallback.empty()) log.warn(point_.fallback);
}

Bookmarks CheckpointFolders::claim(const fs::path& folder, const Problem& problem, Log& log) {
    together(ranks_, [&] {
        if (ranks_.is_root()) lock(folder, problem);
    });
    if (!point_.checkpoint || !ranks_.broadcast_value(latest_ == origin_)) return {};
    together(ranks_, [&] {
        if (ranks_.is_root() && !std::exchange(replaced_, true))
            keep_if_richer(*point_.checkpoint, problem, log);
    });
    set_aside_damaged(point_, ranks_);
    point_.fallback.clear();
    // Without them, a later `larmor run --resume` would discard the snapshots and records there.
    return point_.checkpoint->record.numbers;
}

void CheckpointFolders::lock(const fs::path& folder, const Problem& problem) {
    const fs::path identity = folder_identity(folder);
    if (latest_lock().is_lost()) {
        own_.erase(latest_);
        if (latest_ == origin_) origin_.clear();
        latest_.clear();
    }
    if (identity == latest_) {
        if (stored_case_ != problem.document.render()) store_inputs(problem, folder, true);
        stored_case_ = problem.document.render();
        return;
    }
    if (const auto result = result_in(folder); result && !own_.contains(identity)) {
        throw InputError(fmt::format(
            "{} already holds another run ({}). Resume from it, remove it, or name another folder",
            folder.string(), *result));
    }
    RunFolder next(folder, Reuse::resume);
    next.claim(problem, true);
    locked_ = std::move(next);
    latest_ = identity;
    own_.insert(identity);
    stored_case_ = problem.document.render();
}

}  // namespace larmor
