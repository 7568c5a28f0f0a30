#include "acc/passes/keep_reductions_on_device.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "acc/ir/rewrite.hpp"
#include "acc/passes/trace_data.hpp"

namespace larmor::acc {
namespace {

std::vector<int> reduced_arguments(const Graph& graph, const Kernel& kernel) {
    std::vector<int> found;
    for (int i = 0; i < std::ssize(kernel.arguments); ++i) {
        if (graph[kernel.arguments[i]].depends_on(on_reductions)) found.push_back(i);
    }
    return found;
}

// The host reports what a kernel found, gives ghost and particle kernels their arguments, and
// alone has draws and the particles' reductions.
bool needs_the_host(const Program& program, const Task& task) {
    if (std::holds_alternative<ReduceParticles>(task.work)) return true;
    if (std::holds_alternative<FillGhosts>(task.work) || task.particle_kernel())
        return !task.needs.empty();
    const auto* update = std::get_if<RunKernel>(&task.work);
    if (update == nullptr) return false;
    const Graph& graph = program.equations.graph;
    const Kernel& kernel = program.kernels[update->kernel];
    const auto is_drawn = [&](NodeId id) {
        return graph[id].op == Op::scalar && graph[id].id >= first_free_scalar;
    };
    const auto uses_a_draw = [&](int argument) {
        return std::ranges::any_of(reachable(graph, {&kernel.arguments[argument], 1}), is_drawn);
    };
    return kernel.count(Gather::non_finite) > 0 ||
           std::ranges::any_of(reduced_arguments(graph, kernel), uses_a_draw);
}

class DeviceKeeper {
public:
    explicit DeviceKeeper(Program& program) : program_(program) {
        for (const Task& task : program.step.tasks) {
            if (needs_the_host(program, task)) host_parts_.insert(task.part);
        }
        for (const TaskList* list : program.lists()) {
            for (const Task& task : list->tasks) {
                const auto* update = std::get_if<RunKernel>(&task.work);
                if (update == nullptr) continue;
                if (list != &program.step || host_parts_.contains(task.part))
                    claimed_.insert(update->kernel);
            }
        }
    }

    void run() {
        std::map<std::string, std::vector<int>> sources;  // by part
        std::vector<Task> tasks;
        for (Task task : program_.step.tasks) {
            std::vector<int>& earlier = sources[task.part];
            auto* update = std::get_if<RunKernel>(&task.work);
            if (host_parts_.contains(task.part)) {
                // It stays as it is.
            } else if (update != nullptr) {
                update->kernel = device_twin(update->kernel, earlier);
                if (!program_.kernels[update->kernel].device_arguments.empty()) {
                    tasks.push_back({Derive{update->kernel, earlier}, task.part, task.moment});
                }
            } else if (std::holds_alternative<Combine>(task.work)) {
                earlier.push_back(std::get<RunKernel>(tasks.back().work).kernel);
                task.work = CombineOnDevice{earlier.back()};
            }
            tasks.push_back(std::move(task));
        }
        program_.step.tasks = std::move(tasks);
        trace_data(program_);
    }

private:
    // The kernel itself is changed, unless something else runs it too.
    int device_twin(int index, const std::vector<int>& sources) {
        Kernel kernel = program_.kernels[index];
        kernel.device_arguments = reduced_arguments(program_.equations.graph, kernel);
        kernel.scales_on_device = !kernel.reductions.empty();
        if (kernel.device_arguments.empty() && !kernel.scales_on_device) return index;
        const auto [twin, is_new] = twins_.try_emplace({index, sources}, index);
        if (!is_new) return twin->second;
        if (claimed_.insert(index).second) {
            program_.kernels[index] = std::move(kernel);
            return index;
        }
        kernel.name = program_.new_kernel(kernel.name).name;
        program_.kernels.push_back(std::move(kernel));
        return twin->second = static_cast<int>(program_.kernels.size()) - 1;
    }

    Program& program_;
    std::set<std::string> host_parts_;
    std::set<int> claimed_;
    std::map<std::pair<int, std::vector<int>>, int> twins_;  // by kernel and sources
};

}  // namespace

void keep_reductions_on_device(Program& program) { DeviceKeeper(program).run(); }

}  // namespace larmor::acc
