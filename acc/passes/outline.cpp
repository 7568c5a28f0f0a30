#include "acc/passes/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "acc/passes/rounds.hpp"

namespace larmor::acc {
namespace {

class Outliner {
public:
    Outliner(Program& program, const Workload& workload)
        : program_(program),
          workload_(workload),
          graph_(program.equations.graph),
          fields_(program.equations.fields),
          substeps_(substeps_of(program.equations.scheme)) {}

    void run() {
        if (workload_.adaptive) program_.time_step = program_.equations.time_step;
        for (const Requirement& requirement : program_.equations.requirements) {
            inspected_.push_back(requirement.is_broken);
        }
        if (const std::optional<NodeId> step = program_.time_step) {
            inspected_.insert(inspected_.end(),
                              {*step, program_.equations.source_step.value_or(*step)});
        }
        // A shock can change the limit from one step to the next.
        program_.lags_time_step =
            !program_.time_step || program_.equations.scheme == TimeScheme::rk3;

        const std::vector<int> substeps = add_substeps();
        fix_ = add(storing("correct", rules(&Field::fix)));
        const std::optional<int> next = add(storing("replace", rules(&Field::next)));
        program_.initial.name = "initial values";
        append(program_.initial, add(storing("initialize", workload_.initial)), "initial values");
        append(program_.initial, add(storing("correct", projections())), "first projection");
        inspect_ = add(inspecting(program_.new_kernel("inspect")));

        outline_step(substeps, next);
        program_.inspection = reporting("inspection", inspect_, inspected_);
        for (const std::vector<NodeId>& values : workload_.measurements) add_measurement(values);
        for (const std::vector<NamedNode>& values : workload_.samples) add_sample(values);
    }

private:
    void outline_step(const std::vector<int>& substeps, std::optional<int> next) {
        TaskList& step = program_.step;
        step.name = "step";
        const bool lags = program_.lags_time_step;
        if (lags && !first_substep_inspects_) append(step, inspect_, "inspection");
        for (std::size_t i = 0; i < substeps.size(); ++i) {
            const auto [time, memory, weight] = substeps_[i];
            append(step, substeps[i], fmt::format("substep {}", i + 1), {time, memory, weight});
            append(step, fix_, fmt::format("fix after substep {}", i + 1),
                   {i + 1 < substeps.size() ? substeps_[i + 1].time : 1});
        }
        if (lags) step.tasks.push_back({Report{inspected_}, "report", {substeps.empty() ? 0. : 1}});
        if (next) {
            append(step, next, "next", {.lead = substeps.empty() ? 0. : 1});
            const auto needs_fix = [](const Field& field) {
                return field.next && !field.is_time_mean;
            };
            if (std::ranges::any_of(fields_, needs_fix)) append(step, fix_, "fix after next", {1});
        }
        if (lags) return;
        const Moment end{.time = 1, .has_dt = false};
        append(step, inspect_, "inspection", end);
        step.tasks.push_back({Report{inspected_}, "inspection", end});
    }

    // The kernel of each substep. The last adds the kicks.
    std::vector<int> add_substeps() {
        std::map<FieldId, NodeId> rates;
        for (const auto& [field, rate] : rules(&Field::rate)) rates.emplace(field, rate);
        const std::vector<Assignment> kicks = rules(&Field::kick);
        for (const auto& kick : kicks) rates.emplace(kick.field, graph_.constant(0));
        if (rates.empty()) return {};

        const NodeId memory = graph_.scalar(memory_scalar), weight = graph_.scalar(weight_scalar);
        const bool keeps_start = program_.equations.scheme == TimeScheme::ssp_rk3;
        std::vector<Assignment> first, later;
        for (const auto& [field, rate] : rates) {
            const NodeId now = graph_.load(field);
            const NodeId earlier = graph_.load(field, keeps_start ? Copy::start : Copy::next);
            const NodeId change = graph_.apply(Op::sub, now, earlier);
            const NodeId carried = graph_.apply(Op::mul, memory, change);
            const NodeId fresh = graph_.apply(Op::mul, weight, rate);
            const NodeId both = graph_.apply(Op::add, carried, fresh);
            first.push_back({field, graph_.apply(Op::add, now, fresh)});
            later.push_back({field, graph_.apply(Op::add, now, both)});
        }

        first_substep_inspects_ = program_.lags_time_step && needs_only_maxima(inspected_);
        const Kernel opening = storing("first_substep", first);
        std::vector<int> kernels{keep(first_substep_inspects_ ? inspecting(opening) : opening)};
        const std::size_t unkicked = substeps_.size() - (kicks.empty() ? 0 : 1);
        if (unkicked > 1) kernels.resize(unkicked, keep(storing("substep", later)));
        if (!kicks.empty()) kernels.push_back(keep(storing("last_substep", kicked(later))));
        return kernels;
    }

    std::vector<Assignment> kicked(std::vector<Assignment> values) {
        for (auto& [field, value] : values) {
            if (const auto& kick = fields_[field].kick) value = graph_.apply(Op::add, value, *kick);
        }
        return values;
    }

    // A sum may need a second launch and a nested reduction needs its inner one first, so only
    // plain maxima can ride on a kernel that overwrites the state.
    bool needs_only_maxima(const std::vector<NodeId>& values) const {
        const Rounds rounds = rounds_before(program_.equations, {}, values);
        const auto is_max = [&](NodeId node) { return graph_[node].op == Op::reduce_max; };
        return rounds.reductions.empty() && std::ranges::all_of(rounds.outermost, is_max);
    }

    void add_measurement(const std::vector<NodeId>& values) {
        Kernel kernel = program_.new_kernel("measure");
        kernel.host_values = values;
        program_.measurements.push_back(reporting("measurement", add(std::move(kernel)), values));
    }

    void add_sample(const std::vector<NamedNode>& values) {
        Sample sample{.list = {"sample"}};
        Kernel kernel = program_.new_kernel("sample");
        for (const auto& [name, node] : values) {
            const auto field = static_cast<FieldId>(kernel.field_names.size());
            // A sample's own name is the user's text, which never becomes code.
            kernel.field_names.push_back(std::to_string(sample.names.size()));
            kernel.stores.push_back({{field, Copy::next}, node});
            sample.names.push_back(name);
        }
        append(sample.list, add(std::move(kernel)), "sample");
        program_.samples.push_back(std::move(sample));
    }

    std::vector<Assignment> rules(std::optional<NodeId> Field::*rule) const {
        std::vector<Assignment> found;
        for (FieldId field = 0; field < std::ssize(fields_); ++field) {
            if (const auto& value = fields_[field].*rule) found.push_back({field, *value});
        }
        return found;
    }

    // Under shear the rule has become a `next`.
    std::vector<Assignment> projections() const {
        std::vector<Assignment> found;
        for (FieldId id = 0; id < std::ssize(fields_); ++id) {
            const Field& field = fields_[id];
            if (field.is_projected)
                found.push_back({id, field.fix ? *field.fix : field.next.value()});
        }
        return found;
    }

    Kernel storing(const std::string& name, const std::vector<Assignment>& values) const {
        Kernel kernel = program_.new_kernel(name);
        for (const auto& [field, node] : values) {
            kernel.stores.push_back({{field, Copy::next}, node});
        }
        return kernel;
    }

    Kernel inspecting(Kernel kernel) {
        kernel.host_values = inspected_;
        for (FieldId field = 0; field < std::ssize(fields_); ++field) {
            if (fields_[field].is_aux()) continue;
            const NodeId value = graph_.load(field);
            kernel.reductions.push_back({Gather::non_finite, value, value});
        }
        return kernel;
    }

    int keep(Kernel kernel) {
        program_.kernels.push_back(std::move(kernel));
        return static_cast<int>(program_.kernels.size()) - 1;
    }

    // Nothing, if the kernel has no work.
    std::optional<int> add(Kernel kernel) {
        const auto is_reduced = [&](NodeId node) { return graph_[node].depends_on(on_reductions); };
        if (kernel.roots().empty() && std::ranges::none_of(kernel.host_values, is_reduced)) {
            return std::nullopt;
        }
        return keep(std::move(kernel));
    }

    static void append(TaskList& list, std::optional<int> kernel, const std::string& part,
                       Moment moment = {}) {
        if (kernel) list.tasks.push_back({RunKernel{*kernel}, part, moment});
    }

    static TaskList reporting(const std::string& name, std::optional<int> kernel,
                              const std::vector<NodeId>& values) {
        TaskList list{name};
        append(list, kernel, name);
        list.tasks.push_back({Report{values}, name});
        return list;
    }

    Program& program_;
    const Workload& workload_;
    Graph& graph_;
    const std::vector<Field>& fields_;
    std::span<const Substep> substeps_;
    std::vector<NodeId> inspected_;
    std::optional<int> fix_, inspect_;
    bool first_substep_inspects_ = false;
};

}  // namespace

void outline(Program& program, const Workload& workload) { Outliner(program, workload).run(); }

}  // namespace larmor::acc
