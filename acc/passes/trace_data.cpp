#include "acc/passes/trace_data.hpp"

#include <functional>
#include <map>

#include "acc/ir/rewrite.hpp"

namespace larmor::acc {
namespace {

class DataTracer {
public:
    explicit DataTracer(const Program& program) : program_(program) {}

    // All tasks of a part read the state that it starts from.
    void enter(const std::string& part) {
        if (part == part_) return;
        part_ = part;
        visible_ = latest_;
    }

    void trace(Task& task, const Exchange& exchange) { trace_filling(task, exchange.halos); }
    void trace(Task& task, const SlideHalos& slide) { trace_filling(task, slide.halos); }

    void trace(Task& task, const FilterRings& filter) {
        for (const FieldId field : filter.fields)
            task.reads[{field, Copy::current}] = current(field);
        task.writes = task.reads;
    }

    void trace(Task& task, const TakeMeans& means) {
        const MeanGroup& group = program_.mean_groups[means.group];
        for (const FieldId field : group.fields)
            task.reads[{field, Copy::current}] = current(field);
        task.gives = group.means;
    }

    void trace(Task& task, const FillGhosts& ghosts) {
        const Kernel& kernel = program_.ghost_fills[ghosts.fill].kernel;
        note_inputs(task, kernel);
        for (const Store& store : kernel.stores)
            task.writes[store.array] = current(store.array.field);
    }

    void trace(Task& task, const RunKernel& update) {
        const Kernel& kernel = program_.kernels[update.kernel];
        note_inputs(task, kernel);
        const bool is_substep = task.moment.weight != 0;
        for (const Store& store : kernel.stores) {
            const FieldId field = store.array.field;
            if (is_substep) before_last_substep_[field] = latest_[field];
            task.writes[store.array] = {field, ++latest_[field]};
            if (store.array.copy == Copy::current) visible_[field] = latest_[field];
        }
    }

    void trace(Task& task, const Combine& combine) { trace_combining(task, combine.kernel); }
    void trace(Task& task, const CombineOnDevice& combine) {
        trace_combining(task, combine.kernel);
    }

    void trace(Task& task, const Derive& derive) {
        task.needs = reductions_in(program_.kernels[derive.kernel].arguments);
    }
    void trace(Task& task, const Solve& solve) {
        task.reads[{solve.field, Copy::current}] = current(solve.field);
        task.writes = task.reads;
    }

    void trace(Task& task, const RunOnParticles& run) { note_samples(task, run.kernel); }

    void trace(Task& task, const Deposit& deposit) {
        note_samples(task, deposit.kernel);
        for (const FieldId field : deposit.fields)
            task.writes[{field, Copy::current}] = {field, visible_[field] = ++latest_[field]};
    }

    void trace(Task& task, const ReduceParticles& reduce) {
        note_samples(task, reduce.kernel);
        task.gives = reduce.reductions;
    }

    void trace(Task& /*task*/, const Migrate& /*migrate*/) {}

    void trace(Task& task, const Report& report) { task.needs = reductions_in(report.values); }

private:
    Version current(FieldId field) { return {field, visible_[field]}; }

    void trace_filling(Task& task, const Footprint& halos) {
        for (const auto& [field, reach] : halos)
            task.reads[{field, Copy::current}] = current(field);
        task.writes = task.reads;
    }

    void note_inputs(Task& task, const Kernel& kernel) {
        for (const Array array : kernel.loads()) {
            const FieldId field = array.field;
            task.reads[array] = array.copy == Copy::current ? current(field)
                                : array.copy == Copy::next
                                    ? Version{field, before_last_substep_[field]}
                                    : Version{field, 0};
        }
        task.needs = reductions_in(kernel.arguments);
        task.needs.insert(task.needs.end(), kernel.means.begin(), kernel.means.end());
    }

    void note_samples(Task& task, int index) {
        const Graph& graph = program_.equations.graph;
        const ParticleKernel& kernel = program_.particle_kernels[index];
        for (const FieldId field : kernel.sampled(graph))
            task.reads[{field, Copy::current}] = current(field);
        task.needs = reductions_in(kernel.arguments(graph));
    }

    void trace_combining(Task& task, int index) {
        const Kernel& kernel = program_.kernels[index];
        if (kernel.count(Gather::sum) > 0) note_inputs(task, kernel);  // it may run again
        for (const Reduction& reduction : kernel.reductions) {
            if (reduction.kind != Gather::non_finite) task.gives.push_back(reduction.source);
        }
    }

    std::vector<NodeId> reductions_in(const std::vector<NodeId>& values) const {
        const Graph& graph = program_.equations.graph;
        const auto reduces = [&](NodeId node) { return is_reduction(graph[node].op); };
        std::vector<NodeId> found = reachable(graph, values, reduces);
        std::erase_if(found, std::not_fn(reduces));
        return found;
    }

    const Program& program_;
    std::string part_;
    std::map<FieldId, int> latest_, visible_, before_last_substep_;
};

}  // namespace

void trace_data(Program& program) {
    for (TaskList* list : program.lists()) {
        DataTracer tracer(program);
        for (Task& task : list->tasks) {
            tracer.enter(task.part);
            task = {task.work, task.part, task.moment};
            std::visit([&](const auto& work) { tracer.trace(task, work); }, task.work);
        }
    }
}

}  // namespace larmor::acc
