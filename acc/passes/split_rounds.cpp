#include "acc/passes/split_rounds.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "acc/passes/add_scratch_fields.hpp"
#include "acc/passes/rounds.hpp"

namespace larmor::acc {
namespace {

class RoundSplitter {
public:
    explicit RoundSplitter(Program& program) : program_(program), graph_(program.equations.graph) {}

    void split(TaskList& list) {
        reduce_kernels_.clear();  // a list's precision is its own: see widen_reductions
        std::vector<Task> tasks;
        std::set<std::string> prepared;
        for (const Task& task : list.tasks) {
            const auto add = [&](const std::vector<Work>& works) {
                for (const Work& work : works) tasks.push_back({work, task.part, task.moment});
            };
            if (const auto* update = std::get_if<RunKernel>(&task.work)) {
                if (!work_for_.contains(update->kernel))
                    add_rounds(update->kernel, particle_values(list, task.part));
                add(work_for_.at(update->kernel));
                prepared.insert(task.part);
                continue;
            }
            if (task.particle_kernel() && prepared.insert(task.part).second)
                add(work_before(
                    rounds_before(program_.equations, particle_values(list, task.part))));
            tasks.push_back(task);
        }
        list.tasks = std::move(tasks);
    }

private:
    using Work = decltype(Task::work);

    // A part's particle kernels follow its kernel of cells, and share that one's rounds.
    std::vector<NodeId> particle_values(const TaskList& list, const std::string& part) const {
        std::vector<NodeId> values;
        for (const Task& task : list.tasks) {
            const std::optional<int> kernel = task.particle_kernel();
            if (kernel && task.part == part)
                std::ranges::copy(program_.particle_kernels[*kernel].roots(),
                                  std::back_inserter(values));
        }
        return values;
    }

    void add_rounds(int last, std::vector<NodeId> stored) {
        Kernel& kernel = program_.kernels[last];
        for (const Store& store : kernel.stores) stored.push_back(store.value);
        Rounds rounds = rounds_before(program_.equations, stored, kernel.host_values);
        rounds.reductions.push_back(take_those_of_particles(rounds.outermost));
        const std::vector<Reduction> outermost = reductions_for(rounds.outermost);
        kernel.reductions.insert(kernel.reductions.begin(), outermost.begin(), outermost.end());

        const bool has_work = !kernel.roots().empty();
        std::vector<Work>& work = work_for_[last] = work_before(rounds);
        if (has_work) add_launch(last, work);
    }

    std::vector<Work> work_before(const Rounds& rounds) {
        std::vector<Work> work;
        for (std::size_t i = 0; i < rounds.aux_fields.size(); ++i) {
            for (const auto& round : rounds.before_aux[i]) add_reductions(round, work);
            add_aux_fields(rounds.aux_fields[i], work);
        }
        for (const auto& round : rounds.reductions) add_reductions(round, work);
        return work;
    }

    void add_aux_fields(const std::vector<FieldId>& round, std::vector<Work>& work) {
        std::vector<FieldId> stored, solved;
        std::map<int, std::vector<FieldId>> deposited;
        for (const FieldId id : round) {
            const Making making = program_.equations.fields[id].making.value_or(Making{});
            (making.depositor ? deposited[*making.depositor] : stored).push_back(id);
            if (making.solve) solved.push_back(id);
        }
        if (!stored.empty()) add_launch(aux_kernel(stored), work);
        for (const auto& [species, fields] : deposited) {
            ParticleKernel kernel{"deposit", species};
            for (const FieldId id : fields)
                kernel.values.push_back(program_.equations.fields[id].definition.value());
            work.emplace_back(Deposit{keep(kernel), fields});
        }
        for (const FieldId id : solved) work.emplace_back(Solve{id});
    }

    std::vector<NodeId> take_those_of_particles(std::vector<NodeId>& reductions) const {
        const auto is_taken = [&](NodeId id) { return reduces_particles(graph_, id); };
        std::vector<NodeId> taken;
        std::ranges::copy_if(reductions, std::back_inserter(taken), is_taken);
        std::erase_if(reductions, is_taken);
        return taken;
    }

    void add_particle_reductions(const std::vector<NodeId>& round, std::vector<Work>& work) {
        std::map<int, std::vector<NodeId>> by_species;
        for (const NodeId id : round)
            by_species[species_of(graph_, graph_[id].in[0])].push_back(id);
        for (const auto& [species, reductions] : by_species) {
            ParticleKernel kernel{"reduce", species};
            for (const NodeId id : reductions) kernel.values.push_back(graph_[id].in[0]);
            work.emplace_back(ReduceParticles{keep(kernel), reductions});
        }
    }

    int keep(const ParticleKernel& kernel) {
        std::vector<ParticleKernel>& all = program_.particle_kernels;
        const auto number = std::ranges::find_if(all,
                                                 [&](const ParticleKernel& other) {
                                                     return other.name == kernel.name &&
                                                            other.species == kernel.species &&
                                                            other.values == kernel.values;
                                                 }) -
                            all.begin();
        if (number == std::ssize(all)) all.push_back(kernel);
        return static_cast<int>(number);
    }

    void add_launch(int kernel, std::vector<Work>& work) const {
        work.emplace_back(RunKernel{kernel});
        if (!program_.kernels[kernel].reductions.empty()) work.emplace_back(Combine{kernel});
    }

    void add_reductions(std::vector<NodeId> round, std::vector<Work>& work) {
        add_particle_reductions(take_those_of_particles(round), work);
        std::map<unsigned, std::vector<NodeId>> by_kept_axes;
        for (const NodeId id : round)
            by_kept_axes[graph_[id].dependence & on_position].push_back(id);
        for (const auto& [kept, nodes] : by_kept_axes) {
            if (kept == 0) {
                add_launch(reduce_kernel(nodes), work);
                continue;
            }
            for (std::span rest(nodes); !rest.empty();) {
                const auto batch = rest.first(std::min(rest.size(), MeanGroup::capacity));
                const std::vector<Work>& taking = work_for_means({batch.begin(), batch.end()});
                work.insert(work.end(), taking.begin(), taking.end());
                rest = rest.subspan(batch.size());
            }
        }
    }

    const std::vector<Work>& work_for_means(const std::vector<NodeId>& means) {
        std::vector<Work>& work = mean_work_[means];
        if (!work.empty()) return work;
        const std::vector<Field>& fields = program_.equations.fields;
        auto scratch =
            static_cast<FieldId>(std::ranges::find_if(fields, &Field::is_scratch) - fields.begin());
        MeanGroup group{static_cast<std::uint8_t>(graph_[means.front()].dependence & on_position),
                        means};
        std::vector<Store> stores;
        for (const NodeId mean : means) {
            const std::optional<FieldId> plain = plain_operand(graph_, mean);
            group.fields.push_back(plain.value_or(scratch));
            if (!plain) stores.push_back({{scratch++, Copy::current}, graph_[mean].in[0]});
        }
        if (!stores.empty()) {
            add_launch(add_kernel("store_averaged"), work);
            program_.kernels.back().stores = std::move(stores);
        }
        work.emplace_back(TakeMeans{static_cast<int>(program_.mean_groups.size())});
        program_.mean_groups.push_back(std::move(group));
        return work;
    }

    std::vector<Reduction> reductions_for(const std::vector<NodeId>& nodes) const {
        std::vector<Reduction> reductions;
        for (const NodeId id : nodes) {
            const Gather kind = graph_[id].op == Op::reduce_sum ? Gather::sum : Gather::max;
            reductions.push_back({kind, graph_[id].in[0], id});
        }
        return reductions;
    }

    int reduce_kernel(const std::vector<NodeId>& round) {
        if (!reduce_kernels_.contains(round)) {
            reduce_kernels_.emplace(round, add_kernel("reduce"));
            program_.kernels.back().reductions = reductions_for(round);
        }
        return reduce_kernels_.at(round);
    }

    int aux_kernel(const std::vector<FieldId>& round) {
        if (!aux_kernels_.contains(round)) {
            aux_kernels_.emplace(round, add_kernel("store_aux"));
            for (const FieldId field : round) {
                program_.kernels.back().stores.push_back(
                    {{field, Copy::current}, program_.equations.fields[field].definition.value()});
            }
        }
        return aux_kernels_.at(round);
    }

    int add_kernel(const std::string& name) {
        program_.kernels.push_back(program_.new_kernel(name));
        return static_cast<int>(program_.kernels.size()) - 1;
    }

    Program& program_;
    const Graph& graph_;
    std::map<int, std::vector<Work>> work_for_;  // by the kernel that it leads up to
    std::map<std::vector<FieldId>, int> aux_kernels_;
    std::map<std::vector<NodeId>, int> reduce_kernels_;
    std::map<std::vector<NodeId>, std::vector<Work>> mean_work_;
};

}  // namespace

void split_rounds(Program& program) {
    RoundSplitter splitter(program);
    for (TaskList* list : program.lists()) splitter.split(*list);
}

}  // namespace larmor::acc
