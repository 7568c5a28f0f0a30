#include "acc/passes/outline_particles.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larmor::acc {
namespace {

class ParticleOutliner {
public:
    ParticleOutliner(Program& program, int species) : program_(program), species_(species) {}

    // A particle is sampled on the rank that owns its cell, so it migrates after every move.
    void add_substeps(const std::vector<ParticleStore>& stores) {
        if (stores.empty()) return;
        const int kernel = add_kernel({.name = "advance", .stores = stores});
        const std::span<const Substep> substeps = substeps_of(program_.equations.scheme);
        for (std::size_t i = 0; i < substeps.size(); ++i) {
            const auto [time, memory, weight] = substeps[i];
            const std::string part = fmt::format("substep {}", i + 1);
            auto next = insert({RunOnParticles{kernel}, part, {time, memory, weight}});
            const Moment after{i + 1 < substeps.size() ? substeps[i + 1].time : 1};
            while (next != tasks().end() && next->part == "particles after " + part) ++next;
            tasks().insert(next, {Migrate{species_}, "particles after " + part, after});
        }
    }

    // Within a step a position runs on past the box, since the time scheme's registers hold it.
    void add_end_of_step() {
        ParticleKernel kernel{.name = "wrap", .wraps = true};
        for (int index = 0;
             const ParticleVariable& variable : program_.equations.species[species_].variables) {
            if (variable.next) kernel.stores.push_back({index, *variable.next});
            ++index;
        }
        const bool jumps = std::ranges::any_of(kernel.stores, sets_position);
        const auto next =
            insert({RunOnParticles{add_kernel(std::move(kernel))}, "next", {.lead = 1}});
        if (jumps) tasks().insert(next, {Migrate{species_}, "particles after next", {1}});
    }

    void add_start(const std::vector<ParticleStore>& initial) {
        ParticleKernel placing{.name = "place", .wraps = true}, setting{.name = "set"};
        for (const ParticleStore& store : initial)
            (sets_position(store) ? placing : setting).stores.push_back(store);
        std::vector<Task>& start = program_.particle_start.tasks;
        const std::string name = program_.equations.species[species_].name;
        start.push_back({RunOnParticles{add_kernel(std::move(placing))}, "places of " + name});
        start.push_back({Migrate{species_}, "ranks of " + name});
        if (!setting.stores.empty())
            start.push_back({RunOnParticles{add_kernel(std::move(setting))}, "values of " + name});
    }

    void add_record(const std::vector<NamedNode>& recorded) {
        TaskList& list = program_.particle_records.emplace_back(TaskList{"trajectories"});
        ParticleKernel kernel{.name = "record"};
        for (const NamedNode& value : recorded) kernel.values.push_back(value.node);
        if (!recorded.empty())
            list.tasks.push_back({RunOnParticles{add_kernel(std::move(kernel))}, list.name});
    }

private:
    static bool sets_position(const ParticleStore& store) { return store.variable < 3; }

    std::vector<Task>& tasks() { return program_.step.tasks; }

    int add_kernel(ParticleKernel kernel) {
        kernel.species = species_;
        program_.particle_kernels.push_back(std::move(kernel));
        return static_cast<int>(program_.particle_kernels.size()) - 1;
    }

    // At the end of its part. If no field has a rule for that part, it comes before any inspection
    // of the result. Returns the place after it.
    std::vector<Task>::iterator insert(const Task& task) {
        const auto last =
            std::ranges::find(tasks().rbegin(), tasks().rend(), task.part, &Task::part);
        const auto follows = [&](const Task& other) {
            return (other.part == "inspection" && other.moment.time == 1) ||
                   (task.part != "next" && (other.part == "next" || other.part == "report"));
        };
        const auto place =
            last != tasks().rend() ? last.base() : std::ranges::find_if(tasks(), follows);
        return tasks().insert(place, task) + 1;
    }

    Program& program_;
    int species_;
};

}  // namespace

void outline_particles(Program& program, const Workload& workload,
                       const std::vector<std::vector<ParticleStore>>& substeps) {
    program.particle_start.name = "initial particles";
    for (int species = 0; species < std::ssize(substeps); ++species) {
        ParticleOutliner outliner(program, species);
        outliner.add_substeps(substeps[species]);
        outliner.add_end_of_step();
        const ParticleWork work =
            workload.particles.empty() ? ParticleWork{} : workload.particles[species];
        outliner.add_start(work.initial);
        outliner.add_record(work.recorded);
    }
}

}  // namespace larmor::acc
