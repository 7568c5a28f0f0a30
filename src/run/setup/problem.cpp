#include "run/setup/problem.hpp"

#include <fmt/core.h>

#include <fmt/format.h>
#include <algorithm>
#include <numbers>

#include "acc/ir/footprint.hpp"
#include "acc/passes/lower.hpp"
#include "run/setup/snapshot_values.hpp"

namespace larmor {
namespace {

// Counted in steps, so that it depends on nothing that a resume may change.
constexpr std::int64_t default_series_steps = 20;

bool has_name(const std::vector<std::string>& names, const std::string& name) {
    return std::ranges::find(names, name) != names.end();
}

template <class Group>
int add_group(std::vector<Group>& groups, Group group) {
    groups.push_back(std::move(group));
    return static_cast<int>(groups.size()) - 1;
}

// The longest wave stands in for the forcing where there is none. In a shell it spans the gap.
double smallest_wavenumber(const Geometry& grid) {
    if (grid.is_curved()) return 2 * std::numbers::pi / grid.size[0];
    double longest = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (grid.cells[axis] > 1) longest = std::max(longest, grid.size[axis]);
    }
    return 2 * std::numbers::pi / longest;
}

std::vector<std::string> components_of(const std::string& name, const acc::Equations& equations) {
    std::vector<std::string> names;
    for (const acc::Field& field : equations.fields) {
        if (field.group && field.group->name == name) names.push_back(field.name);
    }
    return names.empty() ? std::vector{name} : names;
}

// Fills in a problem, and the workload that it asks of its model.
class WorkloadBuilder {
public:
    WorkloadBuilder(Problem& problem, acc::Model& model)
        : problem_(problem), settings_(problem.settings), model_(model) {}

    const acc::Workload& workload() const { return workload_; }

    void add_initial_values(const std::optional<std::vector<std::string>>& stored) {
        const bool over_file = stored || settings_.initial.file;
        std::vector<std::string> seeded;
        for (const SeedSettings& seed : settings_.initial.seeds) {
            const std::vector<std::string> names = components_of(seed.field, model_.equations());
            seeded.insert(seeded.end(), names.begin(), names.end());
        }
        for (const auto& assignment :
             model_.initial_values(settings_.initial.values, over_file, seeded,
                                   stored.value_or(std::vector<std::string>{}))) {
            const std::vector<acc::Field>& fields = model_.equations().fields;
            const std::string& name = fields[assignment.field].name;
            const acc::FieldId declared = fields[assignment.field].lower.value_or(assignment.field);
            if (stored && has_name(*stored, fields[declared].name)) continue;
            workload_.initial.push_back(assignment);
            problem_.initialized.push_back(name);
            const bool reads_itself =
                acc::footprint_of(model_.equations().graph, {&assignment.value, 1})
                    .contains(declared);
            if (declared == assignment.field && (!reads_itself || has_name(seeded, name)))
                problem_.replaced.push_back(name);
        }
    }

    void add_seeds() {
        for (const SeedSettings& seed : settings_.initial.seeds) {
            const std::vector<std::string> names = components_of(seed.field, model_.equations());
            if (const auto set =
                    model_.fields_set_by({seed.field, seed.place, {{"0", seed.place}}});
                set != names)
                throw InputError(
                    seed.place,
                    fmt::format("only a stored field can be a random seed; use {}", set.front()));
            if (!has_name(problem_.initialized, names.front())) continue;
            const std::vector<acc::Field>& fields = model_.equations().fields;
            if (std::ranges::find(fields, names.front(), &acc::Field::name)->shape.face_axis) {
                throw InputError(seed.place,
                                 "a seed is made at the cells' centres, and this field lies on "
                                 "faces; for noise without divergence, give it "
                                 "edge_curl(vec3(noise(), noise(), noise()))");
            }
            if (!settings_.grid.is_uniform()) {
                throw InputError(seed.place,
                                 "a seed is a sum of Fourier modes, which needs a uniform "
                                 "Cartesian grid; use noise()");
            }
            try {
                problem_.seeds.emplace_back(seed, names, settings_.grid, settings_.seed);
            } catch (const InputError& error) {
                throw InputError(seed.place, error.what());
            }
        }
    }

    void add_time_step() {
        acc::Equations& equations = model_.equations();
        equations.scheme = settings_.time.scheme.value_or(equations.scheme);
        const bool integrated =
            std::ranges::any_of(equations.fields,
                                [](const acc::Field& field) { return field.rate.has_value(); }) ||
            !equations.species.empty();
        if (settings_.time.dt) {
            problem_.fixed_dt = settings_.time.dt;
        } else if (equations.time_step) {
            workload_.adaptive = true;
            problem_.source_trial = limit_step_by_sources(equations, workload_, settings_.time);
        } else if (!integrated) {
            problem_.fixed_dt = 1;
        } else {
            throw InputError(settings_.place_of("time.dt"),
                             "the model states no limit on the time step, so give time.dt");
        }
    }

    void add_step_limit() {
        const std::optional<acc::NodeId>& limit = model_.equations().time_step;
        if (!limit || !settings_.time.dt) return;
        limit_step_by_sources(model_.equations(), workload_, settings_.time);
        problem_.limit_group = add_group(workload_.measurements, {limit.value()});
    }

    // A diagnostic of the case replaces the model's of that name.
    void add_series() {
        std::vector<acc::NamedNode> columns = model_.equations().diagnostics;
        for (const Binding& binding : settings_.diagnostics) {
            for (const acc::NamedNode& column : model_.diagnostic(binding)) {
                const auto same = std::ranges::find(columns, column.name, &acc::NamedNode::name);
                (same == columns.end() ? columns.emplace_back() : *same) = column;
            }
        }
        std::vector<acc::NodeId> nodes;
        for (const acc::NamedNode& column : columns) {
            if (has_name({"step", "t", "dt"}, column.name)) {
                throw InputError(settings_.models.front().place,
                                 fmt::format("the series already has a column '{}'; give the "
                                             "model's diagnostic another name",
                                             column.name));
            }
            problem_.diagnostics.push_back(column.name);
            nodes.push_back(column.node);
        }
        for (const auto& [name, node] : model_.reports()) {
            problem_.reports.push_back(name);
            nodes.push_back(node);
        }
        if (settings_.time.stop_when) nodes.push_back(model_.condition(*settings_.time.stop_when));
        if (!nodes.empty()) problem_.series_group = add_group(workload_.measurements, nodes);
    }

    void add_snapshots() {
        const std::vector<acc::NamedNode> values = snapshot_values(settings_, model_);
        if (values.empty() || !settings_.output.snapshot_every) return;
        problem_.snapshot_group = add_group(workload_.samples, values);
    }

    void add_particles(const std::optional<std::vector<ParticleDataset>>& stored) {
        problem_.particles = plan_particles(settings_, model_, workload_, stored);
    }

    void add_analysis() {
        problem_.analysis = plan_analysis(settings_, model_, workload_, problem_.diagnostics);
    }

    // A file's time means are those of another run.
    void restart_time_means() {
        acc::Equations& equations = model_.equations();
        for (acc::FieldId id = 0; id < std::ssize(equations.fields); ++id) {
            if (equations.fields[id].is_time_mean)
                workload_.initial.push_back({id, equations.graph.constant(0)});
        }
    }

    // Of the tables that were asked for since the last call.
    TableChecks add_table_checks(bool is_resumed) {
        TableChecks checks;
        std::vector<acc::NodeId> nodes;
        for (; checked_tables_ < model_.table_ranges().size(); ++checked_tables_) {
            const acc::TableRange& range = model_.table_ranges()[checked_tables_];
            if (is_resumed && range.is_of_first_state) continue;
            checks.ranges.push_back(range);
            nodes.insert(nodes.end(), {range.least, range.greatest});
        }
        if (!nodes.empty()) checks.group = add_group(workload_.measurements, nodes);
        return checks;
    }

    // It may not stop a later step, so its tables are checked only when it is evaluated.
    void add_evaluation(const std::string& text) {
        const std::vector<acc::Requirement> requirements = model_.equations().requirements;
        const std::vector<acc::NamedNode> values =
            model_.expression({text, {"the expression", 1, 1, text}});
        model_.equations().requirements = requirements;
        Evaluation evaluation{.components = static_cast<int>(values.size()),
                              .table_checks = add_table_checks(false)};
        std::vector<acc::NodeId> nodes;
        for (const acc::NamedNode& value : values) {
            nodes.push_back(value.node);
            evaluation.is_of_cells |= model_.equations().graph[value.node].depends_on(acc::on_cell);
        }
        evaluation.group = evaluation.is_of_cells ? add_group(workload_.samples, values)
                                                  : add_group(workload_.measurements, nodes);
        problem_.evaluations.push_back(std::move(evaluation));
    }

private:
    Problem& problem_;
    const Case& settings_;
    acc::Model& model_;
    acc::Workload workload_;
    std::size_t checked_tables_ = 0;
};

acc::Program lower_case(Problem& problem, acc::Model& model, Purpose purpose,
                        const Continuation& continuation) {
    WorkloadBuilder builder(problem, model);
    builder.add_initial_values(continuation.fields);
    builder.add_seeds();
    builder.add_time_step();
    const acc::Equations& equations = model.equations();
    problem.kf = equations.forced_shells.empty()
                     ? smallest_wavenumber(problem.settings.grid)
                     : equations.shells[equations.forced_shells.front()].mean_k;
    model.set_forcing_wavenumber(problem.kf);
    builder.add_particles(continuation.particles);
    if (purpose == Purpose::run) {
        builder.add_series();
        builder.add_step_limit();
        builder.add_snapshots();
        builder.add_analysis();
    }
    if (!continuation.fields && problem.settings.initial.file) builder.restart_time_means();
    problem.table_checks = builder.add_table_checks(continuation.fields.has_value());
    problem.sources = model.sources();
    for (const std::string& text : continuation.expressions) builder.add_evaluation(text);
    return acc::lower(model.equations(), builder.workload());
}

}  // namespace

Problem::Problem(const CaseDocument& case_document, LoadedCase loaded, Purpose purpose,
                 const Continuation& continuation)
    : document(case_document),
      settings(std::move(loaded.settings)),
      parameters(loaded.model.parameter_values()),
      constants(loaded.model.constant_values()),
      program(lower_case(*this, loaded.model, purpose, continuation)) {
    if (std::ranges::count(constants, "kf", &NamedTexts::value_type::first) == 0)
        constants.emplace_back("kf", fmt::to_string(kf));
    warnings = loaded.model.warnings();
    warnings.insert(warnings.end(), program.warnings.begin(), program.warnings.end());
    warnings.insert(warnings.end(), particles.warnings.begin(), particles.warnings.end());
    for (const acc::Field& field : program.equations.fields) {
        if (!field.is_aux()) fields.push_back(field.name);
    }
}

std::int64_t Problem::snapshot_bytes_a_cell() const {
    const auto& names = snapshot_group ? program.samples[*snapshot_group].names : fields;
    return std::ssize(names) *
           bytes_of(settings.output.snapshot_precision.value_or(settings.grid.precision));
}

acc::Backend Problem::planned_backend() const {
    return settings.parallel.device == ParallelSettings::Device::cpu ? acc::Backend::cpu
                                                                     : acc::Backend::cuda;
}

Cadence Problem::series_cadence() const {
    const auto& times = settings.output.series_every;
    return times ? Cadence::at(times) : Cadence::every_steps(default_series_steps);
}

}  // namespace larmor
