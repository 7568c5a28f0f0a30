#include "engine/resources/resources.hpp"
#include "engine/tasks/planner.hpp"

namespace larmor {
namespace {

Access swarm_of(int species) { return Access{Access::Kind::particles, species}.writing(); }

// Returns the kernel's species.
int add_particle_kernel(int index, Planner& planner) {
    const acc::Graph& graph = planner.site.program.equations.graph;
    const acc::ParticleKernel& kernel = planner.site.program.particle_kernels[index];
    Operation operation{.name = kernel.name + " particles",
                        .stream = Resources::main,
                        .accesses = planner.results_needed(),
                        .launches = 1};
    operation.accesses.push_back(swarm_of(kernel.species));
    const Box everything = planner.site.cells().grown(planner.site.emitter.layout().halo_in_grid());
    std::vector<int> slots;
    for (const acc::FieldId field : kernel.sampled(graph)) {
        operation.accesses.push_back(planner.cells({field, acc::Copy::current}, everything));
        slots.push_back(operation.accesses.back().index);
    }
    operation.enqueue = [=, species = kernel.species, moment = planner.task().moment,
                         arguments = acc::Evaluator(graph, kernel.arguments(graph))](
                            Resources& resources, Stream&) {
        const HostState& host = resources.host;
        resources.particles[species].swarm.run(
            *resources.functions.particle_kernels[index], host.time_of_state(moment),
            resources.arrays.in_slots(slots), arguments(host.leaf_values(moment)));
    };
    planner.add(std::move(operation));
    return kernel.species;
}

}  // namespace

void expand(const acc::RunOnParticles& run, Planner& planner) {
    add_particle_kernel(run.kernel, planner);
}

void expand(const acc::Deposit& deposit, Planner& planner) {
    const int species = add_particle_kernel(deposit.kernel, planner);
    Operation operation{.name = "deposit",
                        .stream = Resources::main,
                        .accesses = {swarm_of(species)},
                        .launches = 3};
    std::vector<int> slots;
    for (const acc::FieldId field : deposit.fields) {
        operation.accesses.push_back(
            planner.cells({field, acc::Copy::current}, planner.site.cells()).writing());
        slots.push_back(operation.accesses.back().index);
    }
    operation.enqueue = [=, moment = planner.task().moment](Resources& resources, Stream&) {
        resources.particles[species].sums.deposit(resources.arrays.in_slots(slots),
                                                  resources.host.time_of_state(moment));
    };
    planner.add_blocking(std::move(operation));
    planner.wrap_rows();
}

void expand(const acc::ReduceParticles& reduce, Planner& planner) {
    const int species = add_particle_kernel(reduce.kernel, planner);
    Operation operation{.name = "reduce particles",
                        .stream = Resources::main,
                        .accesses = planner.results_given(),
                        .launches = 2,
                        .other_calls = 2};
    operation.accesses.push_back(swarm_of(species));
    std::vector<bool> are_maxima;
    for (const acc::NodeId id : reduce.reductions)
        are_maxima.push_back(planner.site.program.equations.graph[id].op == acc::Op::reduce_max);
    operation.enqueue = [=](Resources& resources, Stream&) {
        for (std::size_t i = 0;
             const double result : resources.particles[species].sums.reduce(are_maxima))
            resources.host.findings.values[reduce.reductions[i++]] = result;
    };
    planner.add_blocking(std::move(operation));
}

void expand(const acc::Migrate& migrate, Planner& planner) {
    const auto enqueue = [migrate, moment = planner.task().moment](Resources& resources, Stream&) {
        resources.particles[migrate.species].migration.run(resources.host.time_of_state(moment));
    };
    planner.add_blocking({.name = "migrate",
                          .stream = Resources::main,
                          .accesses = {swarm_of(migrate.species)},
                          .enqueue = enqueue,
                          .launches = planner.site.decomposition.ranks() > 1 ? 4 : 0});
}

}  // namespace larmor
