#include "acc/ir/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace larmor::acc {
namespace {

Footprint with_edges_and_corners(Footprint footprint) {
    for (auto& [field, reach] : footprint) {
        const Int3 radius = radius_of({{field, reach}});
        for (int i = 0; i < 27; ++i) {
            const Int3 direction{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
            const Int3 crossed = direction * direction;
            const bool is_reached = min_each(crossed, radius) == crossed;
            if (is_reached && crossed != Int3{}) reach[direction] = crossed * radius;
        }
    }
    return footprint;
}

template <class List, class Owner>
std::vector<List*> lists_in(Owner& program) {
    std::vector<List*> all{&program.step, &program.initial, &program.inspection};
    for (List& measurement : program.measurements) all.push_back(&measurement);
    for (auto& sample : program.samples) all.push_back(&sample.list);
    if (!program.equations.species.empty()) all.push_back(&program.particle_start);
    for (List& record : program.particle_records) all.push_back(&record);
    return all;
}

}  // namespace

std::vector<TaskList*> Program::lists() { return lists_in<TaskList>(*this); }
std::vector<const TaskList*> Program::lists() const { return lists_in<const TaskList>(*this); }

Kernel Program::new_kernel(const std::string& name) const {
    Kernel kernel{.name = name, .graph = Graph(equations.graph.cells())};
    for (int uses = 2; std::ranges::count(kernels, kernel.name, &Kernel::name) > 0; ++uses) {
        kernel.name = fmt::format("{}_{}", name, uses);
    }
    for (const Field& field : equations.fields) kernel.field_names.push_back(field.name);
    return kernel;
}

const Kernel& Program::kernel_named(const std::string& name) const {
    const auto found = std::ranges::find(kernels, name, &Kernel::name);
    if (found == kernels.end()) throw std::logic_error("there is no kernel " + name);
    return *found;
}

std::vector<int> Program::step_kernels() const {
    std::set<int> used;
    for (const Task& task : step.tasks) {
        if (const auto* update = std::get_if<RunKernel>(&task.work)) used.insert(update->kernel);
    }
    return {used.begin(), used.end()};
}

Footprint Program::halos_of(const Exchange& exchange) const {
    return whole_halos ? with_edges_and_corners(exchange.halos) : exchange.halos;
}

std::vector<Footprint> Program::step_exchanges() const {
    std::vector<Footprint> all;
    for (const Task& task : step.tasks) {
        if (const auto* exchange = std::get_if<Exchange>(&task.work)) {
            all.push_back(halos_of(*exchange));
        }
    }
    return all;
}

Footprint Program::step_footprint() const {
    Footprint all;
    for (const int kernel : step_kernels()) merge_into(all, kernels[kernel].footprint());
    for (const Footprint& halos : step_exchanges()) merge_into(all, halos);
    return all;
}

Int3 Program::halo() const {
    Int3 radius;
    for (const Kernel& kernel : kernels) radius = max_each(radius, radius_of(kernel.footprint()));
    for (const ParticleKernel& kernel : particle_kernels)
        radius = max_each(radius, radius_of(footprint_of(equations.graph, kernel.roots())));
    for (const GhostFill& fill : ghost_fills) radius = max_each(radius, fill.halo);
    return radius;
}

}  // namespace larmor::acc
