#include "acc/passes/fill_halos.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include <set>
#include "acc/passes/extract_arguments.hpp"
#include "acc/passes/form_fmas.hpp"
#include "acc/passes/kernel_checks.hpp"
#include "acc/passes/plan_ghosts.hpp"
#include "acc/passes/rounds.hpp"
#include "base/error.hpp"

namespace larmor::acc {
namespace {

// The level of the aux fields that a task makes, or 0.
std::size_t level_made_by(const Program& program, const std::vector<std::size_t>& levels,
                          const Task& task) {
    if (const auto* solve = std::get_if<Solve>(&task.work)) return levels[solve->field];
    if (const auto* deposit = std::get_if<Deposit>(&task.work))
        return levels[deposit->fields.front()];
    const auto* update = std::get_if<RunKernel>(&task.work);
    if (update == nullptr || program.kernels[update->kernel].stores.empty()) return 0;
    const Array stored = program.kernels[update->kernel].stores.front().array;
    return stored.copy == Copy::current ? levels[stored.field] : 0;
}

Footprint read_by(const Program& program, const Task& task) {
    if (const auto* update = std::get_if<RunKernel>(&task.work))
        return program.kernels[update->kernel].footprint();
    const std::optional<int> kernel = task.particle_kernel();
    if (!kernel) return {};
    Footprint sampled;
    const ParticleKernel& reader = program.particle_kernels[*kernel];
    const Footprint all = footprint_of(program.equations.graph, reader.roots());
    for (const FieldId field : reader.sampled(program.equations.graph))
        sampled[field] = all.at(field);
    return sampled;
}

// By part, the halos to fill at its start and after each round of aux fields.
std::map<std::string, std::vector<Footprint>> halos_read(const Program& program,
                                                         const TaskList& list) {
    const std::vector<std::size_t> levels = levels_of_fields(program.equations);
    std::map<std::string, std::vector<Footprint>> of_parts;
    for (const Task& task : list.tasks) {
        std::vector<Footprint>& halos = of_parts[task.part];
        halos.resize(std::max(halos.size(), level_made_by(program, levels, task) + 1));
        for (const auto& [field, reach] : read_by(program, task)) {
            if (!reach.empty()) merge_into(halos.at(levels[field]), {{field, reach}});
        }
    }
    return of_parts;
}

// One kernel serves every part, so it fills as much as any of them reads.
void add_ghost_fills(Program& program) {
    std::vector<Footprint> read;
    for (const TaskList* list : program.lists()) {
        for (const auto& [part, halos] : halos_read(program, *list)) {
            read.resize(std::max(read.size(), halos.size()));
            for (std::size_t i = 0; i < halos.size(); ++i) merge_into(read[i], halos[i]);
        }
    }
    program.ghost_fills = plan_ghosts(program.equations, read);
    for (int number = 1; GhostFill & fill : program.ghost_fills) {
        Kernel kernel =
            program.new_kernel(number == 1 ? "fill_ghosts" : fmt::format("fill_ghosts_{}", number));
        ++number;
        kernel.stores = std::move(fill.kernel.stores);
        extract_arguments(program.equations, kernel);
        form_fmas(kernel);
        check_limits(kernel);
        fill.kernel = std::move(kernel);
    }
}

void add_filling(const Program& program, const Footprint& halos, int level, const Task& reader,
                 std::vector<Task>& tasks) {
    if (halos.empty()) return;
    tasks.push_back({Exchange{halos}, reader.part, reader.moment});
    Footprint across_x = halos;
    std::erase_if(across_x, [](const auto& entry) { return radius_of({entry}).x == 0; });
    if (const Geometry& grid = program.equations.geometry; grid.slides() && !across_x.empty()) {
        if (const std::int64_t depth = radius_of(across_x).x; depth > grid.cells.x) {
            throw InputError(fmt::format(
                "under shear the grid needs as many cells along x as a stencil reaches, "
                "which is {}, and it has {}",
                depth, grid.cells.x));
        }
        tasks.push_back({SlideHalos{across_x}, reader.part, reader.moment});
    }
    if (!program.ghost_fills.empty() && !program.ghost_fills[level].slabs.empty()) {
        tasks.push_back({FillGhosts{level}, reader.part, reader.moment});
    }
}

void add_halo_tasks(const Program& program, TaskList& list) {
    auto of_parts = halos_read(program, list);
    for (auto& [part, halos] : of_parts) plan_ghosts(program.equations, halos);

    const std::vector<std::size_t> levels = levels_of_fields(program.equations);
    const auto level_of = [&](const Task& task) { return level_made_by(program, levels, task); };
    std::vector<Task> tasks;
    std::set<std::string> begun;
    for (auto task = list.tasks.begin(); task != list.tasks.end(); ++task) {
        const std::vector<Footprint>& halos = of_parts.at(task->part);
        if (begun.insert(task->part).second) add_filling(program, halos[0], 0, *task, tasks);
        tasks.push_back(*task);
        const std::size_t level = level_of(*task);
        const auto next = std::next(task);
        const bool goes_on =
            next != list.tasks.end() && next->part == task->part && level_of(*next) == level;
        if (level > 0 && !goes_on)
            add_filling(program, halos[level], static_cast<int>(level), *task, tasks);
    }
    list.tasks = std::move(tasks);
}

}  // namespace

void fill_halos(Program& program) {
    if (!program.equations.walls.empty()) add_ghost_fills(program);
    for (TaskList* list : program.lists()) add_halo_tasks(program, *list);
}

}  // namespace larmor::acc
