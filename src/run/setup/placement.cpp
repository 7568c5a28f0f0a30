#include "run/setup/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "base/format.hpp"
#include "comm/fastest.hpp"
#include "comm/together.hpp"
#include "device/host_limits.hpp"
#include "engine/engine.hpp"
#include "io/snapshots.hpp"
#include "run/setup/wide_traffic.hpp"

namespace larmor {
namespace {

constexpr double slow_seed_terms = 1e11;

Decomposition decompose(const Problem& problem, const Communicator& ranks) {
    const ParallelSettings& parallel = problem.settings.parallel;
    const std::vector<int> nodes = ranks.nodes(parallel.ranks_per_node.value_or(0));
    return together(ranks, [&] {
        return Decomposition(problem.settings.grid.cells, nodes,
                             HaloCost::real(problem.program.step_footprint()),
                             decomposition_options(problem.settings));
    });
}

BufferMode buffer_mode(ParallelSettings::Buffers buffers) {
    switch (buffers) {
        case ParallelSettings::Buffers::direct: return BufferMode::direct;
        case ParallelSettings::Buffers::staged: return BufferMode::staged;
        default: return BufferMode::automatic;
    }
}

BufferChoice buffers_for(const ParallelSettings& settings, bool on_gpu) {
    if (on_gpu && settings.transport != TransportKind::p2p) {
        return {false, "Halos are staged through pinned host memory, which this transport needs."};
    }
    return choose_buffers(buffer_mode(settings.buffers), on_gpu);
}

// One rank compiles for all, and with `auto` a node whose GPU is broken would take its CPU.
void require_one_backend(const Hardware& hardware, const Communicator& ranks) {
    const std::int64_t on_gpu = ranks.allreduce(std::int64_t{hardware.is_gpu()}, Reduce::sum);
    together(ranks, [&] {
        if (on_gpu == 0 || hardware.is_gpu()) return;
        throw std::runtime_error(fmt::format(
            "other ranks have a GPU, but this one runs on {}; mend that or set parallel.device=cpu",
            hardware.description()));
    });
}

// The ranks of a node draw on the same memory of the host.
void require_memory(const Placement& placement) {
    const Case& settings = placement.problem.settings;
    const bool has_particles = !placement.problem.particles.counts.empty();
    const auto require = [&](double needed, std::int64_t free, const char* holder) {
        if (needed <= static_cast<double>(free)) return;
        throw InputError(
            settings.place_of("grid.cells"),
            fmt::format(
                "a grid of {0} cells{4} needs {1} of memory on each {2}, and {3} is free; use "
                "fewer cells{5}, more {2}s or single precision",
                format_extent(settings.grid.cells), format_bytes(needed), holder,
                format_bytes(static_cast<double>(free)), has_particles ? " with its particles" : "",
                has_particles ? " or particles" : ""));
    };
    const std::vector<int> nodes = placement.ranks.nodes();
    const auto on_node =
        static_cast<double>(std::ranges::count(nodes, nodes[placement.ranks.rank()]));
    together(placement.ranks, [&] {
        auto on_host = static_cast<double>(placement.bytes_per_rank);
        if (placement.hardware.is_gpu()) {
            require(on_host, placement.hardware.device().free_bytes(), "GPU");
            on_host = static_cast<double>(placement.outputs.host);
        }
        const bool with_root = nodes[placement.ranks.rank()] == nodes[0];
        const double once = with_root ? static_cast<double>(placement.outputs.root) : 0;
        require(on_node * on_host + once, available_memory(), "node");
    });
}

void describe_problem(const Problem& problem, Log& log) {
    const Geometry& grid = problem.settings.grid;
    std::string fields;
    for (const std::string& name : problem.fields) fields += " " + name;
    std::string models;
    for (const acc::ModelReference& model : problem.settings.models) models += model.name + ", ";
    log.item("model", fmt::format("{}with fields{}", models, fields));
    log.item("grid", fmt::format("{} cells, order {}, {} precision", format_extent(grid.cells),
                                 grid.order, precision_name(grid.precision)));
    if (grid.is_curved()) log.item("grid", grid.coordinates_name() + " coordinates");
    for (int axis = 0; axis < 3; ++axis) {
        if (!grid.stretched.at(axis)) continue;
        const auto [least, most] = std::ranges::minmax(grid.stretched.at(axis)->widths);
        log.item("grid", fmt::format("{} is stretched, with cells from {:.3g} to {:.3g} wide",
                                     axis_name(axis), least, most));
    }
    std::string walls, poles;
    for (const acc::Wall& wall : problem.program.equations.walls)
        (wall.is_pole ? poles : walls) += " " + wall.side.name();
    if (!walls.empty()) log.item("walls", walls.substr(1));
    if (!poles.empty()) log.item("poles", poles.substr(1));
    for (const auto& [name, value] : problem.parameters) {
        log.record(fmt::format("{:<10} {} = {}", "parameter", name, value));
    }
    if (grid.shear != 0) log.item("shear", fmt::format("S = {:g}", grid.shear));
    for (const std::size_t forced : problem.program.equations.forced_shells) {
        const acc::Shell& shell = problem.program.equations.shells[forced];
        log.item("forcing", fmt::format("{} wave vectors, mean |k| {:.6g}", shell.vectors.size(),
                                        shell.mean_k));
    }
    for (const std::string& note : problem.particles.notes) log.item("particles", note);
    if (problem.program.equations.has_solves())
        log.item("solves", "by FFT, so a CPU and a GPU agree to round-off, and not in every bit");
    for (const std::string& warning : problem.warnings) log.warn(warning);
}

// Any rank may have something to say about its device. Each warning is given once.
void gather_warnings(const Hardware& hardware, const Communicator& ranks, Log& log) {
    const std::vector<std::string> own = hardware.warnings();
    const auto most = ranks.allreduce(static_cast<std::int64_t>(own.size()), Reduce::max);
    std::set<std::string> seen{""};
    for (std::size_t i = 0; i < static_cast<std::size_t>(most); ++i) {
        for (const std::string& warning : ranks.gather(i < own.size() ? own[i] : "")) {
            if (seen.insert(warning).second) log.warn(warning);
        }
    }
}

}  // namespace

DecompositionOptions decomposition_options(const Case& settings) {
    const bool rows = settings.parallel.mapping == ParallelSettings::Mapping::rows;
    return {.parts = settings.parallel.ranks,
            .order = rows ? RankOrder::rows : RankOrder::morton,
            .periodic = settings.grid.periodic,
            .keeps_rings = settings.grid.has_poles()};
}

MemoryUse output_bytes(const Problem& problem, const Decomposition& decomposition,
                       AnalysisDevice device) {
    MemoryUse use = analysis_bytes(problem.analysis, problem.settings, decomposition, device);
    if (problem.settings.output.snapshot_every) {
        const std::int64_t cells =
            std::min(decomposition.largest_extent().product(), most_snapshot_buffer_bytes);
        use.host += std::min(cells * problem.snapshot_bytes_a_cell(), most_snapshot_buffer_bytes);
    }
    // Particles are put in the order of identity on the host, from one copy into another.
    use.host += 4 * problem.particles.state_bytes / decomposition.ranks();
    if (decomposition.ranks() == 1) use.host += std::exchange(use.root, 0);
    if (device == AnalysisDevice::cpu) use.host += std::exchange(use.device, 0);
    return use;
}

Placement::Placement(const Problem& problem, const Hardware& hardware, const Communicator& ranks)
    : problem(problem),
      hardware(hardware),
      ranks(ranks),
      decomposition(decompose(problem, ranks)),
      buffers(buffers_for(problem.settings.parallel, hardware.is_gpu())),
      outputs(output_bytes(problem, decomposition,
                           !hardware.is_gpu() ? AnalysisDevice::cpu
                           : buffers.direct   ? AnalysisDevice::gpu_with_direct_buffers
                                              : AnalysisDevice::gpu_with_staged_buffers)),
      bytes_per_rank(memory_needed(problem.program, decomposition,
                                   hardware.device().target().backend, problem.particles.counts)) {
    const std::int64_t room = std::numeric_limits<std::int64_t>::max() - bytes_per_rank;
    bytes_per_rank += std::min(room, hardware.is_gpu() ? outputs.device : outputs.host);
    require_one_backend(hardware, ranks);
    require_memory(*this);
}

double Placement::seed_terms() const {
    double terms = 0;
    for (const SeedField& seed : problem.seeds) terms += seed.terms(decomposition.largest_extent());
    return terms;
}

void Placement::describe(Log& log) const {
    describe_problem(problem, log);
    if (const double terms = seed_terms(); terms > slow_seed_terms) {
        log.warn(
            fmt::format("the seed is a sum of {:.2g} terms on each rank, which takes minutes or "
                        "more; lower its shell, or use more ranks",
                        terms));
    }
    log.item("device", hardware.description());
    if (ranks.size() > 1) {
        log.item("ranks", fmt::format("{} as {}, with up to {} cells each", ranks.size(),
                                      format_extent(decomposition.parts()),
                                      format_extent(decomposition.largest_extent())));
        log.item("transport", transport_name(problem.settings.parallel.transport));
        if (hardware.is_gpu()) log.item("halos", buffers.reason);
    }
    if (const std::string sent = larmor::describe(wide_traffic(problem, decomposition));
        !sent.empty())
        log.item("traffic", sent);
    log.item("memory", format_bytes(static_cast<double>(bytes_per_rank)) +
                           (ranks.size() > 1 ? " a rank" : ""));
    const std::string on_host = format_bytes(static_cast<double>(outputs.host));
    if (outputs.device > 0) {
        log.item("outputs",
                 fmt::format("{} of that, and {} more on the host",
                             format_bytes(static_cast<double>(outputs.device)), on_host));
    } else if (outputs.host > 0) {
        log.item("outputs", on_host + (hardware.is_gpu() ? " more, on the host" : " of that"));
    }
    if (outputs.root > 0) {
        log.item("slices", format_bytes(static_cast<double>(outputs.root)) +
                               " more on the first rank's host");
    }
    gather_warnings(hardware, ranks, log);
}

decltype(Team::choose_transpose) transpose_chooser(const Placement& placement, Log& log) {
    return [&](const Communicator& group, const TransposeCounts& counts) {
        const ParallelSettings& parallel = placement.problem.settings.parallel;
        // Methods are timed on host memory, which says nothing of how they move a GPU's.
        const bool may_time = parallel.tune.value_or(true) &&
                              !(placement.hardware.is_gpu() && placement.buffers.direct);
        const CollectiveChoice choice =
            choose_transpose(group, counts, parallel.transpose, may_time);
        log.item("transpose", fmt::format("among {} ranks: {}", group.size(), choice.summary));
        return choice.method;
    };
}

}  // namespace larmor
