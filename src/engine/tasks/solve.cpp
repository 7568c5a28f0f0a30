#include "engine/resources/resources.hpp"
#include "engine/tasks/planner.hpp"

namespace larmor {

void expand(const acc::Solve& solve, Planner& planner) {
    // Packing, unpacking and the modes, and each way a transform and a transpose a stage.
    constexpr int usual_launches = 13;
    const Site& site = planner.site;
    const acc::SolveKind kind =
        site.program.equations.fields[solve.field].making.value().solve.value();
    const Access cells = planner.cells({solve.field, acc::Copy::current}, site.cells()).writing();
    const auto enqueue = [=, moment = planner.task().moment](Resources& resources, Stream&) {
        const acc::Layout& layout = resources.arrays.layout();
        const FieldCells field{resources.site.owned(), resources.arrays.in_slot(cells.index),
                               layout.strides(), layout.order,
                               layout.precision == Precision::float32};
        resources.solver.value().solve(kind, field, resources.host.time_of_state(moment));
    };
    planner.add_blocking({.name = "solve",
                          .stream = Resources::main,
                          .accesses = {cells},
                          .enqueue = enqueue,
                          .launches = usual_launches});
    planner.wrap_rows();
}

}  // namespace larmor
