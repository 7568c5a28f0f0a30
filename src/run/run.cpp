#include "run/run.hpp"

#include "comm/together.hpp"
#include "run/setup/product_range.hpp"
#include "run/setup/stored_state.hpp"
#include "run/setup/wall_check.hpp"

namespace larmor {
namespace {

void require_an_end(const Case& settings) {
    const TimeSettings& time = settings.time;
    if (!time.end && !time.steps && !time.stop_when && !time.walltime) {
        throw InputError(settings.place_of("time"),
                         "the run would never end; give time.end or time.steps");
    }
}

Problem make_problem(Setup& setup, const RunOptions& options, const Communicator& ranks) {
    return together(ranks, [&] {
        const Continuation continuation =
            options.resumed ? Continuation{options.resumed->fields, options.resumed->particles}
                            : options.given;
        Problem problem(setup.document, std::move(setup.loaded), options.purpose, continuation);
        if (options.must_end) require_an_end(problem.settings);
        problem.program.whole_halos = options.whole_halos;
        if (options.parts) problem.settings.parallel.ranks = options.parts;
        return problem;
    });
}

}  // namespace

Run::Run(Setup setup, RunOptions options, Communicator ranks, Log& log)
    : hardware_(std::move(setup.hardware)),
      ranks_(std::move(ranks)),
      log_(log),
      problem_(make_problem(setup, options, ranks_)),
      resumed_(std::move(options.resumed)) {
    if (resumed_) check_resume(problem_, *resumed_, ranks_, log_);
}

const Placement& Run::place() {
    if (!placement_) placement_.emplace(problem_, *hardware_, ranks_).describe(log_);
    return placement_.value();
}

Simulation& Run::allocate(bool tune) { return simulation_.emplace(place(), tune, log_); }

Simulation& Run::start(bool tune) {
    Simulation& simulation = allocate(tune);
    if (resumed_) {
        simulation.resume(*resumed_, log_);
    } else {
        simulation.start(log_);
    }
    if (!resumed_ || has_other_walls(problem_, resumed_->record.case_text)) {
        const Clock& clock = simulation.clock();
        check_walls(problem_, simulation.state(), clock.time, clock.dt, ranks_, log_);
    }
    check_range_of_products(problem_, simulation.state(), ranks_, log_);
    return simulation;
}

}  // namespace larmor
