// What the kinds of task share while each turns itself into operations.
#pragma once

#include <map>
#include "engine/resources/loaded_kernel.hpp"
#include "engine/resources/mean_taker.hpp"
#include "engine/tasks/plan.hpp"

namespace larmor {

// A task's inputs to one kernel, before the arrays and the time are known.
struct KernelBinding {
    std::vector<int> slots;  // as in Kernel::arrays()
    acc::Moment moment;
    std::vector<MeanPlace> means;  // as in Kernel::means

    KernelInputs inputs(const Resources& resources) const;
};

class Planner {
public:
    Planner(const Site& site, const acc::TaskList& list, const ListOptions& options);

    ListPlan run() &&;

    // These are of the task that is being planned.
    const acc::Task& task() const { return list_.tasks[task_number_]; }
    std::size_t task_number() const { return task_number_; }
    int slot_of(acc::Array array) const;
    KernelBinding binding(const acc::Kernel& kernel) const;
    Access cells(acc::Array array, const Box& box) const {
        return {Access::Kind::array, slot_of(array), box};
    }
    std::vector<Access> results_needed() const;
    std::vector<Access> results_given() const;
    // What its kernel reads to update a box.
    std::vector<Access> stencil_reads(const acc::Footprint& footprint, const Box& box) const;

    // `own` on the segment schedule. Merged, all that isn't on the main stream shares one.
    std::string side_stream(std::string own) const;

    void add(Operation operation);

    // For work on the main stream that waits for other ranks while it is being queued. It starts
    // once this rank has done all that they may be waiting for.
    void add_blocking(Operation operation);

    // After a task has written the rank's own cells of its fields, and no halo.
    void wrap_rows();

    const Site& site;
    const ListOptions& options;

    // Since the last kernel with stencils: whether messages are on their way, and how far ghost
    // cells that wait for them reach into the subdomain.
    bool awaits_messages = false;
    Int3 ghost_inset;

    std::map<acc::NodeId, MeanPlace> latest_means;

private:
    const acc::TaskList& list_;
    std::size_t task_number_ = 0;
    ListPlan plan_;
};

// The operations that move one channel's messages and copies.
void add_transfers(int channel, Planner& planner);

// One for each kind of task.
void expand(const acc::Exchange& exchange, Planner& planner);
void expand(const acc::SlideHalos& slide, Planner& planner);
void expand(const acc::FillGhosts& ghosts, Planner& planner);
void expand(const acc::FilterRings& filter, Planner& planner);
void expand(const acc::RunKernel& update, Planner& planner);
void expand(const acc::Combine& combine, Planner& planner);
void expand(const acc::CombineOnDevice& combine, Planner& planner);
void expand(const acc::TakeMeans& means, Planner& planner);
void expand(const acc::Derive& derive, Planner& planner);
void expand(const acc::Solve& solve, Planner& planner);
void expand(const acc::RunOnParticles& run, Planner& planner);
void expand(const acc::Deposit& deposit, Planner& planner);
void expand(const acc::ReduceParticles& reduce, Planner& planner);
void expand(const acc::Migrate& migrate, Planner& planner);
void expand(const acc::Report& report, Planner& planner);

}  // namespace larmor
