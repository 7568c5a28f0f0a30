#include <fmt/core.h>

#include <cstdlib>

#include "cli/commands.hpp"
#include "comm/together.hpp"
#include "run/branch.hpp"
#include "run/jobs.hpp"
#include "run/loop/signals.hpp"
#include "run/outputs/stored_inputs.hpp"

namespace larmor {
namespace {

std::filesystem::path default_folder(const std::filesystem::path& case_file) {
    if (case_file.extension() == ".toml") return case_file.stem();
    return case_file.filename() += ".run";
}

bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) {
    std::error_code missing;
    return equivalent(one, other, missing);
}

// Cases in different folders often share a name, and so their default folder.
std::filesystem::path folder_to_resume(const std::filesystem::path& case_file, Log& log) {
    std::filesystem::path named = default_folder(case_file);
    std::filesystem::path home = case_file.has_parent_path() ? case_file.parent_path() : ".";
    const auto original = original_case_of(named);
    const bool came_from_it = original && is_same_file(*original, case_file);
    const bool ran_at_home = is_same_file(original_case_of(home).value_or(""), case_file);
    if (is_stored_case(case_file) || (ran_at_home && !came_from_it)) {
        if (came_from_it) {
            log.warn(fmt::format("this resumes {0}, not its repeat in {1}; for that, add -o {1}",
                                 home.string(), named.string()));
        }
        return home;
    }
    if (original && !came_from_it && exists(*original) && result_in(named)) {
        log.warn(
            fmt::format("{} holds a run of {}, which {} now continues; for a run of its own, "
                        "name a folder with -o",
                        named.string(), proximate(*original).string(), case_file.string()));
    }
    return named;
}

std::filesystem::path chosen_folder(const RunArguments& arguments, const Communicator& ranks,
                                    Log& log) {
    if (!arguments.folder.empty()) return arguments.folder;
    const std::filesystem::path case_file = arguments.input.case_file().value();
    if (!arguments.resume) return default_folder(case_file);
    std::string folder;
    together(ranks, [&] {
        if (ranks.is_root()) folder = folder_to_resume(case_file, log);
    });
    ranks.broadcast(folder);
    return folder;
}

Status run_in(const std::filesystem::path& folder, Setup setup, const RunArguments& arguments,
              const Communicator& ranks, Log& log) {
    catch_signals();  // again, since MPICH takes SIGUSR1 for news of a dead rank when it starts
    const Reuse reuse = arguments.resume      ? Reuse::resume
                        : arguments.overwrite ? Reuse::overwrite
                                              : Reuse::refuse;
    switch (run_case(std::move(setup), folder, reuse, ranks, log)) {
        case Outcome::stopped: return Status::stopped;
        case Outcome::paused: return Status::paused;
        default: return Status::finished;
    }
}

}  // namespace

Status run_command(const RunArguments& arguments, Job& job) {
    catch_signals();
    Setup setup(arguments.input.required_document());
    Log& log = job.open_log();
    const std::filesystem::path folder = chosen_folder(arguments, job.ranks(), log);
    return run_in(folder, std::move(setup), arguments, job.ranks(), log);
}

Status branch_command(const RunArguments& arguments, Job& job) {
    catch_signals();
    const std::vector<std::string>& words = arguments.input.words;
    const std::filesystem::path parent = words.front();
    if (is_same_file(parent, arguments.folder))
        throw InputError(
            "a branch needs a folder of its own; to continue a run in its folder, use larmor run "
            "--resume");
    Setup setup(case_for_branch(parent, {words.begin() + 1, words.end()}));
    Log& log = job.open_log();
    Setup branch = branch_from(parent, std::move(setup), arguments.input.overrides("initial.time"),
                               job.ranks(), log);
    return run_in(arguments.folder, std::move(branch), arguments, job.ranks(), log);
}

}  // namespace larmor
