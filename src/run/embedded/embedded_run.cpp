#include "run/embedded/embedded_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/format.hpp"
#include "base/text.hpp"
#include "comm/together.hpp"
#include "run/setup/values.hpp"
#include "run/stepping/divergence.hpp"

namespace larmor {
namespace {

int index_of(const std::string& name, const std::vector<std::string>& names, const char* kind) {
    const auto found = std::ranges::find(names, name);
    if (found != names.end()) return static_cast<int>(found - names.begin());
    const std::string nearest = suggestion(name, names);
    throw InputError(
        fmt::format("there is no {} '{}'{}", kind, name,
                    nearest.empty() ? fmt::format("; the {}s are: {}", kind, fmt::join(names, ", "))
                                    : nearest));
}

}  // namespace

EmbeddedRun::EmbeddedRun(Setup setup, const std::optional<std::filesystem::path>& folder,
                         const ResumePoint& point, const Communicator& ranks)
    : log_(nullptr, ranks.is_root() ? stderr : nullptr),
      folders_(folder, point, ranks, log_),
      hardware_(setup.hardware),
      run_(std::make_unique<Run>(std::move(setup), RunOptions{.resumed = folders_.resumed()}, ranks,
                                 log_)),
      simulation_(&run_->start(false)),
      owned_(run_->place().decomposition.box_of(ranks.rank())) {}

bool EmbeddedRun::step(std::int64_t steps, const Interrupt& interrupt) {
    together(ranks(), [&] {
        if (steps < 0) throw InputError(fmt::format("can't take {} steps", steps));
    });
    prepare();
    bool goes_on = true;
    for (; steps > 0 && goes_on; --steps) goes_on = take_step(std::nullopt, interrupt);
    finish_sends();
    return goes_on;
}

bool EmbeddedRun::advance(double time, const Interrupt& interrupt) {
    together(ranks(), [&] {
        if (std::isfinite(time) && time >= clock().time) return;
        throw InputError(fmt::format("can't advance from t = {} to {}", clock().time, time));
    });
    prepare();
    bool goes_on = true;
    while (clock().time < time && goes_on) goes_on = take_step(time, interrupt);
    finish_sends();
    return goes_on;
}

void EmbeddedRun::get_field(const std::string& name, double* values, Int3 extent) {
    const int field = checked_field(name, extent);
    for (std::int64_t z = owned().begin.z; z < owned().end.z; ++z) {
        values = std::ranges::copy(read_plane(simulation_->state(), field, z), values).out;
    }
}

void EmbeddedRun::set_field(const std::string& name, const double* values, Int3 extent) {
    const int field = together(ranks(), [&] {
        const int found = checked_field(name, extent);
        require_finite(name, values);
        return found;
    });
    if (changes_a_walled_face_field(field, values)) changed_faces_.insert(name);
    set_fields_.insert(name);
    readings_.reset();
    together(ranks(),
             [&] { fill_values(simulation_->state(), field, [&](Int3) { return *values++; }); });
}

double EmbeddedRun::diagnostic(const std::string& name) {
    if (name == "dt") {
        prepare();
        return clock().dt;
    }
    std::vector<std::string> names = problem().diagnostics;
    const std::int64_t in_series = std::ssize(names);
    names.insert(names.end(), problem().reports.begin(), problem().reports.end());
    const int index = together(ranks(), [&] { return index_of(name, names, "diagnostic"); });
    prepare();
    if (!readings_) readings_ = simulation_->measure();
    return index < in_series ? readings_->diagnostics[index]
                             : readings_->reports[index - in_series];
}

std::vector<ParticleArray> EmbeddedRun::particles() { return simulation_->particles(); }

void EmbeddedRun::checkpoint(const std::filesystem::path& folder) {
    prepare();
    Bookmarks bookmarks = folders_.claim(folder, problem(), log_);
    simulation_->checkpoint(folder, std::move(bookmarks), folders_.latest_lock());
}

int EmbeddedRun::checked_field(const std::string& name, Int3 extent) const {
    const int field = index_of(name, problem().fields, "field");
    if (extent == owned().extent()) return field;
    throw InputError(fmt::format("the array for {} has {} cells, and this rank owns {}", name,
                                 format_extent(extent), format_extent(owned().extent())));
}

void EmbeddedRun::require_finite(const std::string& name, const double* values) const {
    const Geometry& grid = problem().settings.grid;
    const double largest = grid.precision == Precision::float32
                               ? std::numeric_limits<float>::max()
                               : std::numeric_limits<double>::max();
    const Box box = owned();
    const std::int64_t index =
        std::find_if_not(values, values + box.cells(),
                         [&](double value) { return std::abs(value) <= largest; }) -
        values;
    if (index == box.cells()) return;
    const Int3 extent = box.extent();
    const Int3 cell{index % extent.x, index / extent.x % extent.y, index / extent.x / extent.y};
    throw InputError("the new " + describe(NonFinite{name, box.begin + cell}, grid));
}

// The time step waits until all fields are set, since a mix of old and new may allow none.
void EmbeddedRun::prepare() {
    if (failed_step_) std::rethrow_exception(failed_step_);
    if (set_fields_.empty()) return;
    together(ranks(), [&] { require_both_faces(); });
    simulation_->adopt_state();
    set_fields_.clear();
    changed_faces_.clear();
}

bool EmbeddedRun::changes_a_walled_face_field(int field, const double* values) {
    const std::vector<acc::Field>& fields = problem().program.equations.fields;
    const acc::Field& found =
        *std::ranges::find(fields, problem().fields[field], &acc::Field::name);
    if (!found.upper && !found.lower) return false;
    bool differs = false;
    together(ranks(), [&] {
        for_each_value(simulation_->state(), field,
                       [&](Int3, double old) { differs |= old != *values++; });
    });
    return ranks().allreduce(std::int64_t{differs}, Reduce::max) > 0;
}

void EmbeddedRun::require_both_faces() const {
    const std::vector<acc::Field>& fields = problem().program.equations.fields;
    for (const acc::Field& lower : fields) {
        if (!lower.upper) continue;
        const std::string& upper = fields[*lower.upper].name;
        if (!changed_faces_.contains(lower.name) && !changed_faces_.contains(upper)) continue;
        if (set_fields_.contains(lower.name) && set_fields_.contains(upper)) continue;
        throw InputError(fmt::format("between walls {} and {} hold each cell's two faces; set both",
                                     lower.name, upper));
    }
}

// MPI may need this rank to move them, and its neighbours would wait while the caller works.
void EmbeddedRun::finish_sends() { simulation_->engine().synchronize(); }

bool EmbeddedRun::take_step(std::optional<double> end, const Interrupt& interrupt) {
    readings_.reset();
    try {
        return simulation_->step_towards(end, interrupt && interrupt() ? 1 : 0) == 0;
    } catch (...) {
        failed_step_ = std::current_exception();
        throw;
    }
}

}  // namespace larmor
