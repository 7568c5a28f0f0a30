#include "run/branch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "comm/together.hpp"
#include "io/checkpoint.hpp"
#include "run/outputs/stored_inputs.hpp"

namespace larmor {
namespace {

// A sheared state is smooth across the x faces only at times that give them the parent's offset.
double first_time_in_phase(const Checkpoint& parent, const Geometry& grid) {
    if (!grid.slides()) return 0;
    const double turns =
        parent.grid.shear * parent.grid.size[0] / parent.grid.size[1] * parent.record.time;
    const double rate = grid.shear * grid.size[0] / grid.size[1];
    if (std::abs(std::remainder(turns, 1.0)) < 1e-9) return 0;
    const double ahead = rate > 0 ? turns : -turns;
    return (ahead - std::floor(ahead)) / std::abs(rate);
}

void keep_only_new_fields(Setup& setup, const Checkpoint& parent, CaseDocument& document,
                          Log& log) {
    std::set<std::string> given(parent.fields.begin(), parent.fields.end());
    const auto is_parent_s = [&](const std::string& field) {
        return std::ranges::count(parent.fields, field) > 0;
    };
    for (const Binding& line : setup.loaded.settings.initial.values) {
        const std::vector<std::string> fields = setup.loaded.model.fields_set_by(line);
        given.insert(fields.begin(), fields.end());
        if (std::ranges::none_of(fields, is_parent_s)) continue;
        document.remove("initial", line.name);

        log.warn(fmt::format(
            "initial.{} has no effect, since a branch takes every field that its parent has; "
            "to change one, use larmor run with initial.file={}",
            line.name, parent.path.string()));
    }
    std::vector<std::string> zeroed;
    for (const acc::Field& field : setup.loaded.model.equations().fields) {
        if (field.is_aux() || field.of_forcing || field.is_time_mean || field.lower ||
            given.contains(field.name))
            continue;
        document.set(fmt::format("initial.{}=0", field.name));
        zeroed.push_back(field.name);
    }
    if (!zeroed.empty())
        log.warn(fmt::format("the parent lacks {}, which start at zero unless [initial] gives them",
                             fmt::join(zeroed, ", ")));
}

}  // namespace

CaseDocument case_for_branch(const std::filesystem::path& parent,
                             const std::vector<std::string>& overrides) {
    const std::optional<std::filesystem::path> stored = stored_case_in(parent);
    if (!stored)
        throw InputError(
            fmt::format("{} is not the folder of a run, which has a case.toml and a checkpoint",
                        parent.string()));
    CaseDocument document = CaseDocument::from_file(*stored);
    document.remove("", "initial");  // the parent has every field that it sets
    for (const std::string& assignment : overrides) document.set(assignment);
    return document;
}

Setup branch_from(const std::filesystem::path& parent, Setup setup, bool keeps_time,
                  const Communicator& ranks, Log& log) {
    const ResumePoint point = find_checkpoint(parent, ranks);
    if (!point.fallback.empty()) log.warn(point.fallback);
    return together(ranks, [&] {
        const Case& settings = setup.loaded.settings;
        if (!point.checkpoint)
            throw InputError(fmt::format("{} has no checkpoint to branch from", parent.string()));
        if (settings.initial.file)
            throw InputError(
                settings.place_of("initial.file"),
                "a branch starts from its parent's state; to start from a file, use larmor run");
        const Checkpoint& checkpoint = *point.checkpoint;
        log.note(fmt::format("Branching from {}, at step {}, t = {}", checkpoint.path.string(),
                             checkpoint.record.step, checkpoint.record.time));

        CaseDocument document = setup.document;
        document.set_text("initial.file", absolute(checkpoint.path).lexically_normal());
        keep_only_new_fields(setup, checkpoint, document, log);
        if (setup.loaded.model.equations().species.empty() && !checkpoint.particles.empty()) {
            document.remove("", "particles");
            document.remove("output", "trajectories_every");
        }
        if (const double start = first_time_in_phase(checkpoint, settings.grid);
            start != 0 && !keeps_time) {
            log.note(fmt::format(
                "The branch starts at t = {:.6g}, when the sheared faces have the parent's offset.",
                start));
            document.set(fmt::format("initial.time={}", start));
            if (settings.time.end)
                document.set(fmt::format("time.end={}", start + *settings.time.end));
        }
        Setup branch(std::move(document), setup.hardware);
        branch.job = setup.job;
        return branch;
    });
}

}  // namespace larmor
