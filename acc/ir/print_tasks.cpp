#include "acc/ir/print_tasks.hpp"

#include <fmt/core.h>
#include <array>

namespace larmor::acc {
namespace {

struct WorkText {
    const Program& program;

    std::string operator()(const Exchange& exchange) const {
        const Int3 depth = radius_of(exchange.halos);
        return fmt::format("exchange halos, {}x{}x{} deep", depth.x, depth.y, depth.z);
    }
    std::string operator()(const SlideHalos& slide) const {
        return fmt::format("slide halos across x, {} deep", radius_of(slide.halos).x);
    }
    std::string operator()(const TakeMeans& means) const {
        std::string axes;
        for (int axis = 0; axis < 3; ++axis) {
            if ((program.mean_groups[means.group].kept & dependence_on_axis(axis)) == 0)
                axes += axis_name(axis);
        }
        return "take means over " + axes;
    }
    std::string operator()(const FillGhosts& ghosts) const {
        return "ghosts " + program.ghost_fills[ghosts.fill].kernel.name;
    }
    std::string operator()(const FilterRings& /*filter*/) const { return "filter the polar rings"; }
    std::string operator()(const RunKernel& update) const {
        return "kernel " + name(update.kernel);
    }
    std::string operator()(const Combine& combine) const {
        return "combine the reductions of " + name(combine.kernel);
    }
    std::string operator()(const CombineOnDevice& combine) const {
        return "combine on the device the reductions of " + name(combine.kernel);
    }
    std::string operator()(const Derive& derive) const {
        return "derive the arguments of " + name(derive.kernel);
    }
    std::string operator()(const Solve& solve) const {
        constexpr std::array kinds{"invert laplace", "invert laplace, zero on walls",
                                   "invert laplace, flat on walls", "invert div grad",
                                   "take the sheared difference"};
        const Making& making = program.equations.fields[solve.field].making.value();
        return fmt::format("transform to {}",
                           kinds.at(static_cast<std::size_t>(making.solve.value())));
    }
    std::string operator()(const RunOnParticles& run) const { return on_particles(run.kernel); }
    std::string operator()(const Deposit& deposit) const { return on_particles(deposit.kernel); }
    std::string operator()(const ReduceParticles& reduce) const {
        return on_particles(reduce.kernel);
    }
    std::string operator()(const Migrate& migrate) const {
        return "migrate the particles " + program.equations.species[migrate.species].name;
    }
    std::string operator()(const Report& /*report*/) const { return "report"; }

    std::string on_particles(int index) const {
        const ParticleKernel& kernel = program.particle_kernels[index];
        return fmt::format("{} the particles {}", kernel.name,
                           program.equations.species[kernel.species].name);
    }
    const std::string& name(int kernel) const { return program.kernels[kernel].name; }
};

std::string data_line(const Equations& equations, const char* verb,
                      const std::map<Array, Version>& versions,
                      const std::vector<NodeId>& results) {
    std::string items;
    for (const auto& [array, version] : versions) {
        const std::int64_t sample = version.field - std::ssize(equations.fields);
        items += sample < 0
                     ? fmt::format(" {}.{}", equations.fields[version.field].name, version.number)
                     : fmt::format(" sample{}", sample);
    }
    for (const NodeId node : results) {
        const Op op = equations.graph[node].op;
        items += fmt::format(" {}%{}",
                             op == Op::reduce_sum   ? "sum"
                             : op == Op::reduce_max ? "max"
                                                    : "mean",
                             node);
    }
    return items.empty() ? "" : fmt::format("        {:<6}{}\n", verb, items);
}

}  // namespace

std::string fields_text(const Equations& equations) {
    std::string text;
    for (const Field& field : equations.fields) {
        std::string axes;
        for (int axis = 0; axis < 3; ++axis) {
            if (field.shape.varies.at(axis)) axes += axis_name(axis);
        }
        text += fmt::format("{:<5} {}({})", field.is_aux() ? "aux" : "field", field.name, axes);
        if (const auto axis = field.shape.face_axis) {
            text += fmt::format(", on {} faces", axis_name(*axis));
        }
        if (field.lower) text += ", the upper faces of " + equations.fields[*field.lower].name;
        if (field.group) {
            text += fmt::format(", the {} component of {}", axis_name(field.group->axis),
                                field.group->name);
        }
        text += '\n';
    }
    return text;
}

std::string to_text(const Program& program, const TaskList& list) {
    std::string text, part;
    for (int number = 1; const Task& task : list.tasks) {
        if (task.part != part) {
            part = task.part;
            text += fmt::format("{}, at t + {:.4g} dt\n", part, task.moment.time);
        }
        text += fmt::format("{:>4}  {}\n", number++, std::visit(WorkText{program}, task.work));
        text += data_line(program.equations, "reads", task.reads, task.needs);
        text += data_line(program.equations, "writes", task.writes, task.gives);
    }
    return text;
}

}  // namespace larmor::acc
