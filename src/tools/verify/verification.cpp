#include "tools/verify/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "acc/prelude/random.hpp"
#include "comm/together.hpp"
#include "reference/solver.hpp"
#include "run/run.hpp"
#include "run/setup/values.hpp"

namespace larmor {
namespace {

constexpr double long_step_bound_in_double = 1e-15;

constexpr double standard_long_step = 1e-4, standard_spacing = 2 * std::numbers::pi / 64;

// At the benchmark's dt an error in the right-hand side barely shows, so a longer step is taken
// too. It changes the entropy by about 0.1. Random fields heat as 1/h^4, so on finer grids it is
// shorter.
double long_step_on(const Geometry& grid) {
    return standard_long_step *
           std::pow(std::min(grid.finest_spacing() / standard_spacing, 1.0), 4);
}

// The terms scale with different powers of the spacing, from 1/h to 1/h^4. So far from the standard
// one, no step that the largest allows shows an error in the smallest.
bool shows_every_term(const Geometry& grid) {
    for (int axis = 0; axis < 3; ++axis) {
        const double ratio = grid.spacing(axis) / standard_spacing;
        if (grid.cells[axis] > 1 && (ratio < 0.99 || ratio > 8.01)) return false;
    }
    return true;
}

CaseDocument at_standard_spacing(CaseDocument document, Int3 cells) {
    const auto side = [&](int axis) { return static_cast<double>(cells[axis]) * standard_spacing; };
    document.set(fmt::format("grid.size=[{}, {}, {}]", side(0), side(1), side(2)));
    return document;
}

// Takes those that it reads out of `unread`.
reference::Parameters reference_parameters(acc::Model& model, std::set<std::string>& unread) {
    const auto value = [&](const std::string& name, const char* suffix) {
        unread.erase(name);
        return model.number({name + suffix, {.file = "the reference solver's parameters"}});
    };
    const auto number = [&](const std::string& name) { return value(name, ""); };
    const auto flag = [&](const std::string& name) { return value(name, " ? 1 : 0") != 0; };
    const auto vector = [&](const std::string& name) {
        return std::array{value(name, ".x"), value(name, ".y"), value(name, ".z")};
    };
    return {.entropy = flag("entropy"),
            .magnetic = flag("magnetic"),
            .lorentz_force = flag("lorentz_force"),
            .conservative_bulk = flag("conservative_bulk"),
            .nu = number("nu"),
            .zeta = number("zeta"),
            .eta = number("eta"),
            .K = number("K"),
            .chi = number("chi"),
            .heating = number("heating"),
            .cooling = number("cooling"),
            .gamma = number("gamma"),
            .cp = number("cp"),
            .cs0 = number("cs0"),
            .rho0 = number("rho0"),
            .mu0 = number("mu0"),
            .gravity = vector("gravity"),
            .B_ext = vector("B_ext"),
            .Omega = vector("Omega")};
}

reference::Parameters verified_parameters(Setup& setup, std::set<std::string>& unread) {
    const Case& settings = setup.loaded.settings;
    if (!settings.forcings.empty() || !settings.time.dt) {
        throw InputError("verify takes a step of a given time.dt, without forcing");
    }
    if (!settings.grid.is_uniform()) {
        throw InputError(settings.place_of("grid"),
                         "verify's reference solver has only uniform Cartesian grids");
    }
    if (std::ranges::count(settings.grid.periodic, false) > 0) {
        throw InputError(settings.place_of("boundary"), "verify's reference solver has no walls");
    }
    if (settings.grid.shear != 0) {
        throw InputError(settings.place_of("grid.shear"), "verify's reference solver has no shear");
    }
    if (const Entry* given = setup.document.root().find("parameters")) {
        for (const Entry& parameter : given->children) unread.insert(parameter.key);
    }
    return reference_parameters(setup.loaded.model, unread);
}

std::vector<std::string> reference_field_names(const reference::Parameters& parameters) {
    std::vector<std::string> names;
    for (const reference::Field field : parameters.fields()) {
        names.emplace_back(reference::field_names[field]);
    }
    return names;
}

class StepComparison {
public:
    StepComparison(Run& run, const reference::Parameters& parameters)
        : settings_(run.problem().settings),
          ranks_(run.ranks()),
          parameters_(parameters),
          simulation_(run.allocate(false)) {
        for (const std::string& name : simulation_.state().names()) {
            const auto* found = std::ranges::find(reference::field_names, name);
            fields_.push_back(
                static_cast<reference::Field>(found - reference::field_names.begin()));
        }
    }

    // An entry for each field of the state, over all ranks.
    std::vector<reference::UlpErrors> errors_after(double dt) {
        for (int field = 0; field < field_count(); ++field) {
            fill_values(simulation_.state(), field,
                        [&](Int3 cell) { return initial_value(fields_[field], cell); });
        }
        simulation_.engine().step(0, dt, {}, 0);
        std::vector<reference::UlpErrors> merged;
        for (const auto& own : together(ranks_, [&] { return own_errors(dt); })) {
            merged.emplace_back();
            for (const auto& part : ranks_.allgather(own)) merged.back().merge(part);
        }
        return merged;
    }

private:
    int field_count() const { return static_cast<int>(fields_.size()); }

    double initial_value(reference::Field field, Int3 cell) const {
        const Int3 cells = settings_.grid.cells;
        const std::int64_t index = cell.x + cells.x * (cell.y + cells.y * cell.z);
        return settings_.grid.precision == Precision::float32
                   ? prelude::uniform<float>(settings_.seed, field, index)
                   : prelude::uniform<double>(settings_.seed, field, index);
    }

    std::vector<reference::UlpErrors> own_errors(double dt) {
        FieldStore& state = simulation_.state();
        const Box owned = state.owned();
        std::vector<reference::UlpErrors> errors(fields_.size());
        std::vector<std::vector<double>> planes(fields_.size());
        const auto compare = [&](Int3 cell, const reference::State& expected) {
            const Int3 local = cell - owned.begin;
            const std::int64_t index = local.x + owned.extent().x * local.y;
            for (int field = 0; field < field_count(); ++field) {
                if (index == 0) planes[field] = read_plane(state, field, cell.z);
                errors[field].add(planes[field][index], expected[fields_[field]],
                                  settings_.grid.precision);
            }
        };
        reference::step(
            parameters_, settings_.grid, dt, owned,
            [&](reference::Field field, Int3 cell) { return initial_value(field, cell); }, compare);
        return errors;
    }

    const Case& settings_;
    Communicator ranks_;
    reference::Parameters parameters_;
    Simulation& simulation_;
    std::vector<reference::Field> fields_;
};

Verification compare_steps(Setup setup, bool takes_short_step, const Communicator& ranks) {
    std::set<std::string> unread;
    const reference::Parameters parameters =
        together(ranks, [&] { return verified_parameters(setup, unread); });

    // The reference solver needs the start of other ranks' cells too, so the host draws it.
    const std::vector<std::string> names = reference_field_names(parameters);
    Log silent;
    Run run(std::move(setup), {.purpose = Purpose::stepping, .given = {.fields = names}}, ranks,
            silent);
    const Problem& problem = run.problem();
    together(ranks, [&] {
        if (problem.program.equations.has_solves())
            throw InputError(
                "verify's reference solver has no Poisson solves, such as self-gravity needs");
        if (std::ranges::is_permutation(problem.fields, names)) return;
        throw InputError("verify needs a model with the fields of mhd, and no others");
    });
    StepComparison comparison(run, parameters);
    const auto short_step = takes_short_step ? comparison.errors_after(problem.fixed_dt.value())
                                             : std::vector<reference::UlpErrors>(names.size());
    Verification result{.grid = problem.settings.grid,
                        .long_step = long_step_on(problem.settings.grid),
                        .unknown_parameters = unread};
    const auto long_step = comparison.errors_after(result.long_step);
    const auto coarseness = static_cast<double>(reference::ulp(1, result.grid.precision) /
                                                reference::ulp(1, Precision::float64));
    for (std::size_t field = 0; field < problem.fields.size(); ++field) {
        result.fields.push_back({problem.fields[field], short_step[field],
                                 long_step[field].largest_error,
                                 long_step_bound_in_double * coarseness});
    }
    return result;
}

}  // namespace

Verification verify_case(Setup setup, const Communicator& ranks) {
    const CaseDocument document = setup.document;
    const std::shared_ptr<const Hardware> hardware = setup.hardware;
    Verification result = compare_steps(std::move(setup), true, ranks);
    if (shows_every_term(result.grid)) return result;

    const auto rescale = [&] {
        return Setup(at_standard_spacing(document, result.grid.cells), hardware);
    };
    const Verification rescaled = compare_steps(together(ranks, rescale), false, ranks);
    result.is_rescaled_too = true;
    for (std::size_t field = 0; field < result.fields.size(); ++field) {
        double& error = result.fields[field].long_step_error;
        error = std::max(error, rescaled.fields[field].long_step_error);
    }
    return result;
}

}  // namespace larmor
