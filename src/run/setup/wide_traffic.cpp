#include "run/setup/wide_traffic.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "spectral/solver.hpp"

namespace larmor {

WideTraffic wide_traffic(const Problem& problem, const Decomposition& decomposition) {
    const acc::Program& program = problem.program;
    // The share of a rank's cells that lie on one of its faces along each axis that is split.
    double outer = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (decomposition.parts()[axis] > 1)
            outer += 1 / static_cast<double>(decomposition.largest_extent()[axis]);
    }
    const auto near_faces = [&](int species) {
        return outer * static_cast<double>(problem.particles.counts[species]) /
               decomposition.ranks();
    };

    WideTraffic traffic;
    for (int number = 0; const acc::Species& species : program.equations.species)
        traffic.particle_bytes += 8 * near_faces(number++) * species.record_doubles();
    for (const acc::Task& task : program.step.tasks) {
        if (std::holds_alternative<acc::Solve>(task.work)) ++traffic.solves;
        // Half of the eight cells of such a particle's cloud are another rank's.
        if (const auto* deposit = std::get_if<acc::Deposit>(&task.work))
            traffic.particle_bytes +=
                4 * 8 * near_faces(program.particle_kernels[deposit->kernel].species) *
                static_cast<double>(1 + deposit->fields.size());
    }
    if (traffic.solves > 0)
        traffic.transform_bytes = static_cast<double>(
            traffic.solves * Solver::bytes_sent(problem.settings.grid, decomposition));
    return traffic;
}

std::string describe(const WideTraffic& traffic) {
    std::string parts;
    if (traffic.transform_bytes > 0)
        parts = fmt::format("{} for {}", format_bytes(traffic.transform_bytes),
                            format_count(traffic.solves, "solve"));
    if (traffic.particle_bytes > 0)
        parts += fmt::format("{}about {} for particles", parts.empty() ? "" : " and ",
                             format_bytes(traffic.particle_bytes));
    return parts.empty() ? parts : "in a step a rank also sends " + parts;
}

}  // namespace larmor
