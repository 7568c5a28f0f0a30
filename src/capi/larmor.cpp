#include "capi/larmor.h"

#include <limits>

#include "capi/call.hpp"

namespace larmor {
namespace {

Int3 extent_from(const std::int64_t* extent) {
    given(extent, "the extent");
    return {extent[0], extent[1], extent[2]};
}

const char* name_at(const std::vector<std::string>& names, int index) {
    return index >= 0 && index < std::ssize(names) ? names[index].c_str() : nullptr;
}

}  // namespace
}  // namespace larmor

using namespace larmor;

const char* larmor_version() { return LARMOR_VERSION; }

const char* larmor_message() { return latest_failure(); }

int larmor_create(MPI_Comm ranks, const char* case_file, const char* const* overrides,
                  LarmorSimulation** simulation) {
    return open_simulation([&] { return ranks; }, {case_file, overrides, nullptr, false},
                           simulation);
}

int larmor_resume(MPI_Comm ranks, const char* case_file, const char* const* overrides,
                  const char* folder, LarmorSimulation** simulation) {
    return open_simulation([&] { return ranks; }, {case_file, overrides, folder, true}, simulation);
}

int larmor_open_fortran(MPI_Fint ranks, const char* case_file, const char* const* overrides,
                        const char* folder, LarmorSimulation** simulation) {
    return open_simulation([&] { return MPI_Comm_f2c(ranks); },
                           {case_file, overrides, folder, folder != nullptr}, simulation);
}

int larmor_destroy(LarmorSimulation* simulation) {
    if (simulation == nullptr) return LARMOR_OK;
    return collectively(simulation, "destroy()", [&](EmbeddedRun&) { delete simulation; });
}

int larmor_step(LarmorSimulation* simulation, int64_t steps) {
    return collectively(simulation, fmt::format("step({})", steps),
                        [&](EmbeddedRun& run) { run.step(steps); });
}

int larmor_advance(LarmorSimulation* simulation, double time) {
    return collectively(simulation, fmt::format("advance({})", time),
                        [&](EmbeddedRun& run) { run.advance(time); });
}

int larmor_get_clock(const LarmorSimulation* simulation, LarmorClock* clock) {
    return guarded([&](Call&) {
        const EmbeddedRun& run = *given(simulation, "the simulation");
        const std::optional<double>& end = run.problem().settings.time.end;
        *given(clock, "the clock") = {run.clock().step, run.clock().time,
                                      end.value_or(std::numeric_limits<double>::infinity())};
    });
}

int larmor_get_grid(const LarmorSimulation* simulation, LarmorGrid* grid) {
    return guarded([&](Call&) {
        const EmbeddedRun& run = *given(simulation, "the simulation");
        const Geometry& geometry = run.problem().settings.grid;
        given(grid, "the grid");
        for (int axis = 0; axis < 3; ++axis) {
            grid->cells[axis] = geometry.cells[axis];
            grid->first[axis] = run.owned().begin[axis];
            grid->extent[axis] = run.owned().extent()[axis];
            grid->origin[axis] = geometry.origin[axis];
            grid->spacing[axis] = geometry.spacing(axis);
        }
    });
}

int larmor_get_centres(const LarmorSimulation* simulation, int axis, double* centres,
                       int64_t count) {
    return guarded([&](Call&) {
        const EmbeddedRun& run = *given(simulation, "the simulation");
        given(centres, "the array");
        if (axis < 0 || axis > 2) throw InputError("the axis must be that of x, y or z");
        if (const std::int64_t cells = run.owned().extent()[axis]; count != cells) {
            throw InputError(fmt::format("this rank owns {} cells along {}, and the array has {}",
                                         cells, axis_name(axis), count));
        }
        for (std::int64_t i = 0; i < count; ++i)
            centres[i] = run.problem().settings.grid.centre(axis, run.owned().begin[axis] + i);
    });
}

const char* larmor_field_name(const LarmorSimulation* simulation, int index) {
    return simulation != nullptr ? name_at(simulation->problem().fields, index) : nullptr;
}

const char* larmor_diagnostic_name(const LarmorSimulation* simulation, int index) {
    return simulation != nullptr ? name_at(simulation->problem().diagnostics, index) : nullptr;
}

int larmor_get_field(LarmorSimulation* simulation, const char* name, double* values,
                     const int64_t extent[3]) {
    return guarded([&](Call&) {
        given(simulation, "the simulation")
            ->get_field(given(name, "the name"), given(values, "the array"), extent_from(extent));
    });
}

int larmor_set_field(LarmorSimulation* simulation, const char* name, const double* values,
                     const int64_t extent[3]) {
    const std::string words = fmt::format("set_field({})", quoted_or_null(name));
    return collectively(simulation, words, [&](EmbeddedRun& run) {
        const Int3 cells = together(run.ranks(), [&] {
            given(name, "the name");
            given(values, "the array");
            return extent_from(extent);
        });
        run.set_field(name, values, cells);
    });
}

int larmor_diagnostic(LarmorSimulation* simulation, const char* name, double* value) {
    const std::string words = fmt::format("diagnostic({})", quoted_or_null(name));
    return collectively(simulation, words, [&](EmbeddedRun& run) {
        together(run.ranks(), [&] {
            given(name, "the name");
            given(value, "the place for the value");
        });
        *value = run.diagnostic(name);
    });
}

int larmor_checkpoint(LarmorSimulation* simulation, const char* folder) {
    const std::string words = fmt::format("checkpoint({})", quoted_or_null(folder));
    return collectively(simulation, words, [&](EmbeddedRun& run) {
        run.checkpoint(together(run.ranks(), [&] { return given(folder, "the folder"); }));
    });
}
