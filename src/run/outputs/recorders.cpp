#include "run/outputs/recorders.hpp"

#include <fmt/core.h>

#include <array>
#include <map>
#include <numeric>

#include "analysis/averages.hpp"
#include "analysis/harmonics.hpp"
#include "analysis/slicer.hpp"
#include "analysis/spectra.hpp"
#include "analysis/structure.hpp"
#include "spectral/choose_fft.hpp"

namespace larmor {
namespace {

// Of the selected cells along an axis.
std::vector<double> centres(const Geometry& grid, int axis, const Selection& selection = {}) {
    std::vector<double> positions;
    for (std::int64_t i = 0; i < selection.extent_in(grid.cells)[axis]; ++i) {
        positions.push_back(grid.centre(axis, axis == selection.axis ? selection.planes[i] : i));
    }
    return positions;
}

}  // namespace

FftPlanner choose_fft(const Team& team, Log& log) {
    const FftChoice choice = choose_fft(team);
    if (!choice.why_on_host.empty())
        log.warn("the spectra use FFTW on the host, since " + choice.why_on_host);
    return choice.planner;
}

Recorder spectra_recorder(const Placement& placement, Team team, const FftPlanner& planner,
                          Log& log) {
    const AnalysisPlan& plan = placement.problem.analysis;
    const Geometry& grid = placement.problem.settings.grid;
    team.choose_transpose = transpose_chooser(placement, log);
    const auto spectra = std::make_shared<Spectra>(plan.spectra_request, grid,
                                                   placement.decomposition, planner, team);

    std::vector<double> k;
    for (std::int64_t shell = 0; shell < spectra->shells().count(); ++shell) {
        k.push_back(static_cast<double>(shell) * spectra->shells().k1());
    }
    RecordLayout layout{.coordinates = {{"k", k}}};
    std::string dimensions = "t k";
    std::vector<std::int64_t> shape{std::ssize(k)};
    if (const Selection& planes = plan.spectra_request.selection; planes.axis) {
        layout.coordinates.push_back(
            {{axis_name(*planes.axis)}, centres(grid, *planes.axis, planes)});
        dimensions = fmt::format("t {} k", axis_name(*planes.axis));
        shape.insert(shape.begin(), std::ssize(planes.planes));
    }
    for (const auto& [name, description] : plan.spectra.labels) {
        layout.arrays.push_back({name, description, dimensions, shape});
    }
    return {layout, [spectra](CellValues& values) { return spectra->compute(values); }};
}

Recorder degree_spectra_recorder(const Placement& placement, const Team& team) {
    const AnalysisPlan& plan = placement.problem.analysis;
    const Geometry& grid = placement.problem.settings.grid;
    const Selection& spheres = plan.spectra_request.selection;
    const Harmonics harmonics(grid);
    const std::int64_t radii = std::ssize(spheres.planes);

    std::vector<double> degrees(harmonics.degrees());
    std::iota(degrees.begin(), degrees.end(), 0.0);
    RecordLayout layout{.coordinates = {{"l", degrees}, {"x", centres(grid, 0, spheres)}}};
    for (const auto& [name, description] : plan.spectra.labels)
        layout.arrays.push_back({name, description, "t x l", {radii, harmonics.degrees()}});

    const auto slicer = std::make_shared<Slicer>(spheres, placement.decomposition, team);
    return {layout,
            [&plan, harmonics, slicer, radii, is_root = team.ranks.is_root()](CellValues& values) {
                Recorder::Arrays arrays;
                for (int value = 0; const auto [components, is_cross] : plan.degree_spectra) {
                    std::array<Harmonics::Components, 2> factors;
                    for (int i = 0; i < components * (is_cross ? 2 : 1); ++i)
                        factors.at(i / components).push_back(slicer->gather(values, value++));
                    if (is_root) arrays.push_back(harmonics.spectra(factors[0], factors[1], radii));
                }
                return arrays;
            }};
}

Recorder averages_recorder(const Placement& placement, const Team& team) {
    const std::vector<Label>& labels = placement.problem.analysis.averages.labels;
    const Geometry& grid = placement.problem.settings.grid;
    const std::vector<std::string>& groups = placement.problem.settings.analysis.average_axes;

    RecordLayout layout;
    for (const std::string& kept : groups) {
        for (const char axis : kept)
            layout.coordinates.push_back(
                {fmt::format("{}/{}", kept, axis), centres(grid, axis - 'x')});
    }
    for (const auto& [name, description] : labels) {
        for (const std::string& kept : groups) {
            RecordArray array{fmt::format("{}/{}", kept, name), description, "t"};
            for (auto axis = kept.rbegin(); axis != kept.rend(); ++axis) {
                array.dimensions += {' ', *axis};
                array.shape.push_back(grid.cells[*axis - 'x']);
            }
            layout.arrays.push_back(std::move(array));
        }
    }
    const auto averages = std::make_shared<Averages>(
        grid.cells, Averages::keeping(grid.cells, groups), static_cast<int>(labels.size()), team,
        acc::volume_weights(grid));
    return {layout, [averages](CellValues& values) { return averages->compute(values); }};
}

Recorder slices_recorder(const Placement& placement, const Team& team) {
    constexpr std::array groups{"yz/", "xz/", "xy/"};
    const std::vector<Label>& labels = placement.problem.analysis.slices.labels;
    const Geometry& grid = placement.problem.settings.grid;
    const std::vector<Selection>& selections = placement.problem.settings.analysis.slice_planes;
    RecordLayout layout;
    const auto slicers = std::make_shared<std::vector<Slicer>>();
    for (const Selection& planes : selections) {
        slicers->emplace_back(planes, placement.decomposition, team);
        for (int axis = 0; axis < 3; ++axis) {
            layout.coordinates.push_back(
                {std::string(groups.at(planes.axis.value())) + axis_name(axis),
                 centres(grid, axis, planes)});
        }
    }
    const auto type = grid.precision == Precision::float32 ? RecordArray::Type::float32
                                                           : RecordArray::Type::float64;
    for (const auto& [name, description] : labels) {
        for (const Selection& planes : selections) {
            const Int3 extent = planes.extent_in(grid.cells);
            layout.arrays.push_back({groups.at(planes.axis.value()) + name,
                                     description,
                                     "t z y x",
                                     {extent.z, extent.y, extent.x},
                                     type});
        }
    }
    return {layout, [&labels, slicers](CellValues& values) {
                Recorder::Arrays arrays;
                for (int value = 0; value < std::ssize(labels); ++value) {
                    for (Slicer& slicer : *slicers) arrays.push_back(slicer.gather(values, value));
                }
                return arrays;
            }};
}

Recorder histograms_recorder(const Placement& placement, const Team& team) {
    const Geometry& grid = placement.problem.settings.grid;
    const auto count = grid.is_uniform() ? RecordArray::Type::int64 : RecordArray::Type::float64;
    const AnalysisPlan& plan = placement.problem.analysis;
    const std::size_t plain = plan.histograms.labels.size() - plan.joint_histograms;
    RecordLayout layout;
    for (std::size_t value = 0; const auto& [name, text] : plan.histograms.labels) {
        const std::int64_t bins = plan.binnings[value].bins;
        layout.arrays.push_back({name + "/edges", text, "t edge", {bins + 1}});
        if (value++ < plain) {
            layout.arrays.insert(
                layout.arrays.end(),
                {{name + "/counts", "the cells in each bin", "t bin", {bins}, count},
                 {name + "/below", "the cells below the first edge", "t", {}, count},
                 {name + "/above", "the cells above the last edge", "t", {}, count}});
        } else {
            const std::int64_t rows = plan.binnings[value].bins;
            value += 2;
            layout.arrays.insert(
                layout.arrays.end(),
                {{name + "/edges_against", text, "t edge_against", {rows + 1}},
                 {name + "/counts",
                  "the cells in each bin",
                  "t bin_against bin",
                  {rows, bins},
                  count},
                 {name + "/outside", "the cells outside either range", "t", {}, count}});
        }
        layout.arrays.push_back({name + "/nan", "the cells whose value is NaN", "t", {}, count});
    }

    const auto histograms = std::make_shared<Histograms>(plan.binnings, team, grid);
    return {layout, [histograms, plain](CellValues& values) {
                Recorder::Arrays arrays;
                const auto add_cells = [&](const std::vector<std::int64_t>& counts) {
                    for (double& cells : arrays.emplace_back(counts.begin(), counts.end()))
                        cells /= histograms->unit();
                };
                for (std::size_t value = 0; const Histogram& found : histograms->compute(values)) {
                    const bool is_plain = value < plain,
                               is_of_bins = !is_plain && (value - plain) % 3 == 2;
                    ++value;
                    if (!is_of_bins) arrays.push_back(found.edges);
                    if (!is_plain && !is_of_bins) continue;
                    add_cells(found.counts);
                    add_cells({found.below});
                    if (is_plain) add_cells({found.above});
                    add_cells({found.nan});
                }
                return arrays;
            }};
}

Recorder structure_recorder(const Placement& placement, const Team& team) {
    const std::vector<Label>& labels = placement.problem.analysis.structure.labels;
    const Geometry& grid = placement.problem.settings.grid;
    const StructureRequest& request = placement.problem.settings.analysis.structure_request;
    RecordLayout layout;
    std::map<std::string, std::vector<std::int64_t>> shapes;  // by group
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> lengths;
        for (const int cells : request.separations.at(axis))
            lengths.push_back(cells * grid.spacing(axis));
        if (lengths.empty()) continue;
        const std::string group = fmt::format("{}/", axis_name(axis));
        shapes[group] = {std::ssize(request.orders), std::ssize(lengths)};
        layout.coordinates.push_back({group + "l", lengths});
        layout.coordinates.push_back(
            {group + "order", {request.orders.begin(), request.orders.end()}});
    }
    for (const auto& [name, text] : labels) {
        for (const auto& [group, shape] : shapes) {
            layout.arrays.push_back({group + name,
                                     "the moments of the size of an increment of " + text,
                                     "t order l", shape});
            layout.arrays.push_back({group + name + "_signed",
                                     "the moments of an increment of " + text, "t order l", shape});
        }
    }

    const auto functions =
        std::make_shared<StructureFunctions>(request, grid, placement.decomposition, team);
    return {layout, [&labels, functions](CellValues& values) {
                Recorder::Arrays arrays;
                for (int value = 0; value < std::ssize(labels); ++value)
                    std::ranges::move(functions->compute(values, value),
                                      std::back_inserter(arrays));
                return arrays;
            }};
}

}  // namespace larmor
