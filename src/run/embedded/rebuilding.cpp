// The members of EmbeddedRun that need other kernels, and so make a new Run with the same state.
#include <fmt/core.h>

#include <algorithm>

#include "comm/together.hpp"
#include "run/embedded/embedded_run.hpp"
#include "run/outputs/stored_inputs.hpp"
#include "run/setup/values.hpp"

namespace larmor {
namespace {

// Each is a kernel that a rebuild loads.
constexpr std::size_t most_kept_expressions = 16;

bool is_same_grid(const Geometry& one, const Geometry& other) {
    for (int axis = 0; axis < 3; ++axis) {
        const auto &first = one.stretched.at(axis), &second = other.stretched.at(axis);
        if (first && second ? first->centres != second->centres : first != second) return false;
    }
    const auto parts = [](const Geometry& grid) {
        return std::tie(grid.cells, grid.size, grid.origin, grid.periodic, grid.shear,
                        grid.precision, grid.coordinates);
    };
    return parts(one) == parts(other);
}

std::vector<std::string> declared_fields(const Problem& problem) {
    std::vector<std::string> names;
    for (const acc::Field& field : problem.program.equations.fields) {
        if (!field.is_aux() && !field.is_time_mean) names.push_back(field.name);
    }
    return names;
}

void require_same_state(const Problem& before, const Problem& after) {
    if (!is_same_grid(before.settings.grid, after.settings.grid))
        throw InputError(
            "that would change the grid; write a checkpoint, and start a new simulation with it as "
            "initial.file");
    if (!after.evaluations.empty() && before.fields != after.fields)
        throw InputError(
            "time_mean() has to be in the case from the start; write the same call under "
            "[diagnostics]");
    if (declared_fields(before) != declared_fields(after) ||
        before.particles.counts != after.particles.counts) {
        throw InputError(
            "that would change which fields the state has; put it in the case of a new simulation, "
            "which may have a checkpoint as initial.file");
    }
}

}  // namespace

void EmbeddedRun::keep_inputs() {
    together(ranks(), [&] {
        if (!inputs_) inputs_.emplace();
        store_inputs(problem(), inputs_->path(), true);
    });
}

CaseDocument EmbeddedRun::kept_case() const {
    return CaseDocument::from_file(stored_case_in(inputs_.value().path()).value());
}

void EmbeddedRun::change(const std::string& assignment) {
    const CaseDocument document = together(ranks(), [&] {
        const std::string table = assignment.substr(0, assignment.find_first_of(".="));
        if (table == "initial" || table == "parallel")
            throw InputError(fmt::format("[{}] acts only when a simulation is made", table));
        CaseDocument changed = kept_case();
        changed.set(assignment);
        return changed;
    });
    rebuild(document, {});
    keep_inputs();
}

const Evaluation& EmbeddedRun::prepare_to_evaluate(const std::string& expression) {
    if (std::ranges::count(expressions_, expression) == 0) {
        std::vector<std::string> wanted = expressions_;
        if (wanted.size() == most_kept_expressions) wanted.erase(wanted.begin());
        wanted.push_back(expression);
        rebuild(together(ranks(), [&] { return kept_case(); }), wanted);
    }
    return problem()
        .evaluations[std::ranges::find(expressions_, expression) - expressions_.begin()];
}

void EmbeddedRun::evaluate(const std::string& expression, double* values) {
    const Evaluation& evaluation = prepare_to_evaluate(expression);
    prepare();
    simulation_->check_tables(evaluation.table_checks);
    if (!evaluation.is_of_cells) {
        std::ranges::copy(simulation_->engine().measure(evaluation.group, clock().time, clock().dt),
                          values);
        return;
    }
    FieldStore& sampled = simulation_->sample(evaluation.group);
    for (int component = 0; component < evaluation.components; ++component) {
        for (std::int64_t z = owned_.begin.z; z < owned_.end.z; ++z)
            values = std::ranges::copy(read_plane(sampled, component, z), values).out;
    }
}

void EmbeddedRun::rebuild(const CaseDocument& document,
                          const std::vector<std::string>& expressions) {
    prepare();
    const RunOptions options{
        .given = {problem().fields, datasets_of(simulation_->particles()), expressions},
        .parts = run_->place().decomposition.parts()};
    auto next = std::make_unique<Run>(together(ranks(), [&] { return Setup(document, hardware_); }),
                                      options, ranks(), log_);
    together(ranks(), [&] { require_same_state(problem(), next->problem()); });
    Simulation& successor = next->allocate(false);
    together(ranks(), [&] {
        if (next->place().decomposition.box_of(ranks().rank()) != owned_)
            throw InputError(
                "that would split the grid in another way; give parallel.ranks in the case");
    });
    successor.take_over(*simulation_, log_);

    run_ = std::move(next);
    simulation_ = &successor;
    expressions_ = expressions;
    readings_.reset();
}

}  // namespace larmor
