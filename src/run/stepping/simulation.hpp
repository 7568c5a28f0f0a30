#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "io/checkpoint.hpp"
#include "run/setup/clock.hpp"
#include "run/setup/log.hpp"
#include "run/setup/placement.hpp"
#include "run/stepping/divergence.hpp"
#include "run/stepping/planar_meter.hpp"
#include "run/stepping/run_warnings.hpp"
#include "run/stepping/source_lookahead.hpp"
#include "run/stepping/step_control.hpp"

namespace larmor {

struct Readings {
    std::vector<double> diagnostics;  // as in Problem::diagnostics
    std::vector<double> reports;      // as in Problem::reports
    bool stop_condition = false;
};

// A problem being advanced in time. It writes nothing unasked, never exits, and doesn't own MPI.
// All but the const members and state() are collective, and what they throw every rank throws:
// InputError for a state that can't start, Diverged for one that can't go on.
class Simulation {
public:
    // Compiles and allocates. The placement outlives it. Then call start or resume.
    Simulation(const Placement& placement, bool tune, Log& log);

    void start(Log& log);
    void resume(const Checkpoint& checkpoint, Log& log);
    // Or go on from another of the same grid, split and fields, as a resume would.
    void take_over(Simulation& other, Log& log);

    // Chooses the time step anew, after state() was written.
    void adopt_state();

    // One step with its kick, which doesn't pass time.end, or `end`, and may turn out shorter than
    // the clock's dt. Returns the largest `signal`
    // that any rank gave.
    std::int64_t step(std::int64_t signal = 0);
    std::int64_t step_towards(std::optional<double> end, std::int64_t signal = 0);

    const Clock& clock() const { return clock_; }

    Readings measure();
    FieldStore& state() { return engine_.state(); }
    FieldStore& sample(int group) { return engine_.sample(group, clock_.time, clock_.dt); }
    CellValues cell_values(SampleGroups groups);  // of the present state
    Team team();  // for analyses of those values; it may not outlive the simulation

    // The first throws Diverged if a value isn't finite. The second is a record of trajectories.
    std::vector<ParticleArray> particles() { return finite(engine_.particles()); }
    std::vector<ParticleArray> followed_particles();

    // Throws InputError if a table is asked for a value outside its rows.
    void check_tables(const TableChecks& checks);

    // Never stores a state that has diverged.
    void checkpoint(const std::filesystem::path& folder, Bookmarks bookmarks,
                    const FolderLock& lock);

    Engine& engine() { return engine_; }

private:
    void initialize();
    RunRecord record(Bookmarks bookmarks);
    void go_on_from(const RunRecord& record, const std::vector<ParticleArray>& particles, Log& log);
    void place_particles(const std::vector<ParticleArray>& stored);
    std::vector<ParticleArray> finite(std::vector<ParticleArray> arrays) const;
    StepReport attempt(const Clock& next, std::int64_t signal);
    std::int64_t take_checked_step(std::optional<double> end, std::int64_t signal);
    void keep_step(Clock next, const StepReport* at_start, const StepReport* at_end);
    void look_ahead();
    void require_conditions(const StepReport& report) const;
    double first_step(std::optional<double> if_unlimited);
    void compare_with_limit(bool may_refuse, Log& log);
    void require_finite(const StepReport& report) const;
    bool has_collapsed(double dt) const;
    Diverged collapse_to(double dt);
    double step_under(double limit);
    double checked_step(const StepReport& report);

    const Placement& placement_;
    const Problem& problem_;
    Communicator ranks_;
    Engine engine_;
    PlanarMeter measure_planar_;
    Clock clock_;
    StepControl control_;
    SourceLookahead lookahead_;
    RunWarnings warnings_;
    StepSetBy step_set_by_ = StepSetBy::fixed_dt;
    double longest_dt_ = 0;
    bool can_initialize_again_ = false;  // the state is as [initial] made it, so it needs no saving
};

// Whether time.end or time.steps has been reached.
bool has_ended(const TimeSettings& settings, std::int64_t step, double time);

// "2 compiled in 1.4 s, 5 from the cache"
std::string describe(const CompileSummary& summary);

}  // namespace larmor
