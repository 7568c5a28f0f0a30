#include "case/analysis_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "case/tables.hpp"

namespace larmor {
namespace {

constexpr std::int64_t most_bins = 1'000'000;

std::vector<CaseValue> one_or_list(const CaseValue& value) {
    if (value.entry().kind != Entry::Kind::list) return {value};
    if (value.entry().children.empty()) value.refuse("is an empty list");
    return value.members();
}

// The cell that holds the position. One on a face takes the cell above, if there is one. On a
// stretched axis it is the cell with the nearest centre.
std::int64_t read_plane(const CaseValue& value, const Geometry& grid, int axis) {
    constexpr double round_off = 1e-9;
    const double position = value.number();
    const double cells = (position - grid.origin[axis]) / grid.spacing(axis);
    if (cells < -round_off || cells > static_cast<double>(grid.cells[axis]) + round_off) {
        value.refuse(fmt::format("has {:g}, outside the box, which goes from {:g} to {:g}",
                                 position, grid.origin[axis], grid.origin[axis] + grid.size[axis]));
    }
    if (const auto& stretched = grid.stretched.at(axis)) {
        const auto distance = [&](double centre) { return std::abs(centre - position); };
        return std::ranges::min_element(stretched->centres, {}, distance) -
               stretched->centres.begin();
    }
    return std::min(static_cast<std::int64_t>(cells + round_off), grid.cells[axis] - 1);
}

std::vector<Selection> read_planes(const CaseValue& table, const Geometry& grid) {
    if (table.entry().kind != Entry::Kind::table || table.entry().children.empty()) {
        table.refuse("must give positions by axis, as in { z = [0.25, 0.5] }");
    }
    table.allow_only({"x", "y", "z"});
    std::vector<Selection> selections;
    for (int axis = 0; axis < 3; ++axis) {
        const auto positions = table.find({axis_name(axis)});
        if (!positions) continue;
        std::vector<std::int64_t> planes;
        for (const CaseValue& position : one_or_list(*positions)) {
            planes.push_back(read_plane(position, grid, axis));
        }
        std::ranges::sort(planes);
        planes.erase(std::unique(planes.begin(), planes.end()), planes.end());
        selections.push_back({axis, planes});
    }
    return selections;
}

// All of a flat grid, or else the three planes through the middle.
std::vector<Selection> default_planes(Int3 cells) {
    std::vector<Selection> selections;
    for (const int axis : {2, 1, 0}) {
        if (cells[axis] == 1) return {{axis, {0}}};
        selections.push_back({axis, {cells[axis] / 2}});
    }
    return selections;
}

std::vector<std::string> read_kept_axes(const CaseValue& value) {
    const std::vector<std::string> choices{"x", "y", "z", "xy", "xz", "yz"};
    std::vector<std::string> kept;
    for (const CaseValue& name : one_or_list(value)) {
        const std::string& axes = choices[name.choice(choices)];
        if (std::ranges::count(kept, axes) == 0) kept.push_back(axes);
    }
    return kept;
}

// A profile along the last axis. On a curved grid, a radial one and the azimuthal average.
std::vector<std::string> default_kept_axes(const Geometry& grid) {
    if (grid.is_curved()) return {"x", grid.is_spherical() ? "xy" : "xz"};
    return {grid.cells.z > 1 ? "z" : grid.cells.y > 1 ? "y" : "x"};
}

std::array<double, 2> read_range(const CaseValue& range) {
    const std::vector<CaseValue> bounds = range.elements(2, false);
    const double low = bounds[0].number(), high = bounds[1].number();
    if (low >= high) range.refuse("is empty; give the smaller bound first");
    return {low, high};
}

Binning read_binning(const CaseValue& table) {
    table.allow_only({"of", "against", "bins", "range"});
    Binning binning;
    if (const auto bins = table.find("bins")) binning.bins = bins->integer(1, most_bins);
    if (const auto range = table.find("range")) binning.range = read_range(*range);
    return binning;
}

AnalysisSettings::Joint read_joint_histogram(const CaseValue& table) {
    constexpr std::int64_t most_joint_bins = 1000;
    table.allow_only({"of", "against", "bins", "range"});
    AnalysisSettings::Joint joint{{table.binding_from("of"), table.binding_from("against")}};
    for (std::size_t i = 0; Binning & binning : joint.binnings) {
        if (const auto bins = table.find("bins"))
            binning.bins = bins->elements(2, true)[i].integer(1, most_joint_bins);
        if (const auto ranges = table.find("range")) {
            const CaseValue range = ranges->elements(2, false)[i];
            if (range.entry().is_scalar())
                ranges->refuse("needs a range for each value, as in [[0, 1], [-2, 2]]");
            binning.range = read_range(range);
        }
        ++i;
    }
    return joint;
}

// About two to an octave, and half the box.
std::vector<int> default_separations(int half) {
    std::vector<int> separations;
    for (int cells = 1; cells < half;
         cells += std::max(1, static_cast<int>(std::bit_floor(static_cast<unsigned>(cells))) / 2))
        separations.push_back(cells);
    if (half > 0) separations.push_back(half);
    return separations;
}

std::vector<int> read_integers(const CaseValue& value, std::int64_t most) {
    std::set<int> integers;
    for (const CaseValue& element : one_or_list(value))
        integers.insert(static_cast<int>(element.integer(1, most)));
    return {integers.begin(), integers.end()};
}

StructureRequest read_structure_request(const CaseValue& table, Int3 cells) {
    constexpr int highest_order = 16;
    const auto orders = table.find("structure_orders"), asked = table.find("structure_separations");
    StructureRequest request{orders ? read_integers(*orders, highest_order)
                                    : std::vector{1, 2, 3, 4, 5, 6}};
    for (int axis = 0; axis < 3; ++axis) {
        const auto half = static_cast<int>(cells[axis] / 2);
        std::vector<int>& separations = request.separations.at(axis);
        if (!asked) {
            separations = default_separations(half);
        } else if (asked->entry().text == "all") {
            separations.resize(half);
            std::iota(separations.begin(), separations.end(), 1);
        } else {
            separations = read_integers(*asked, std::max({cells.x, cells.y, cells.z}) / 2);
            std::erase_if(separations, [&](int separation) { return separation > half; });
        }
    }
    return request;
}

// In a table, a histogram is an expression or a table of its own.
void read_histograms(const CaseValue& value, AnalysisSettings& settings) {
    std::vector<Binding>& values = settings.histograms.values;
    if (value.entry().kind != Entry::Kind::table) {
        values = read_named_values(value);
        settings.binnings.resize(values.size());
        return;
    }
    for (const CaseValue& member : value.members()) {
        const Entry& entry = member.entry();
        if (entry.kind != Entry::Kind::table) {
            values.push_back(member.binding());
            settings.binnings.emplace_back();
            continue;
        }
        if (!is_identifier(entry.key)) member.refuse("needs a name of letters, digits and _");
        if (member.find("against")) {
            settings.joint_histograms.push_back(read_joint_histogram(member));
            continue;
        }
        settings.binnings.push_back(read_binning(member));
        values.push_back(member.binding_from("of"));
    }
}

}  // namespace

AnalysisSettings read_analysis(const CaseValue& table, const Geometry& grid) {
    AnalysisSettings settings;
    const auto read_quantities = [&](const std::string& key, AnalysisSettings::Quantities& into) {
        if (const auto every = table.find(key + "_every")) into.every = read_output_times(*every);
        if (const auto values = table.find(key)) into.values = read_named_values(*values);
    };
    read_quantities("spectra", settings.spectra);
    read_quantities("averages", settings.averages);
    read_quantities("slices", settings.slices);
    read_quantities("structure", settings.structure);
    if (settings.structure.every || table.find("structure_orders") ||
        table.find("structure_separations"))
        settings.structure_request = read_structure_request(table, grid.cells);
    if (const auto every = table.find("histograms_every"))
        settings.histograms.every = read_output_times(*every);
    if (const auto values = table.find("histograms")) read_histograms(*values, settings);

    if (const auto planes = table.find("spectra_planes")) {
        const std::vector<Selection> selections = read_planes(*planes, grid);
        if (selections.size() > 1) planes->refuse("takes positions along one axis only");
        settings.spectra_planes = selections.front();
    }
    const auto axes = table.find("averages_axes");
    settings.average_axes = axes ? read_kept_axes(*axes) : default_kept_axes(grid);
    const auto planes = table.find("slices_planes");
    settings.slice_planes = planes ? read_planes(*planes, grid) : default_planes(grid.cells);
    return settings;
}

}  // namespace larmor
