#include "case/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "case/collectives.hpp"
#include "case/seed.hpp"

namespace larmor {
namespace {

constexpr std::int64_t most_cells_on_axis = std::int64_t{1} << 30;
constexpr double most_cells = 0x1p50;  // leaves room in 64 bits for the bytes of all fields
constexpr std::int64_t most_ranks = std::int64_t{1} << 30;
constexpr std::int64_t most_threads = 4096;
constexpr double unbounded = std::numeric_limits<double>::max();

Int3 read_extents(const CaseValue& value, bool repeat, std::int64_t most_on_axis, double most) {
    Int3 extents;
    double product = 1;
    const std::vector<CaseValue> elements = value.elements(3, repeat);
    for (int axis = 0; axis < 3; ++axis) {
        extents[axis] = elements[axis].integer(1, most_on_axis);
        product *= static_cast<double>(extents[axis]);
    }
    if (product > most) {
        value.refuse(fmt::format("is too large: it comes to {:.3g} in all, and the limit is {:.3g}",
                                 product, most));
    }
    return extents;
}

Precision read_precision(const CaseValue& value) {
    return value.choice({"single", "double"}) == 0 ? Precision::float32 : Precision::float64;
}

// Second differences divide by the square of the spacing.
void check_spacing(const CaseValue& size, const Geometry& grid, int axis) {
    const bool single = grid.precision == Precision::float32;
    const double limit = single ? 1e18 : 1e150;
    const double spacing = grid.spacing(axis);
    if (spacing > limit || spacing < 1 / limit) {
        size.refuse(
            fmt::format("gives cells {:.3g} wide, which {} precision can't square; choose "
                        "other units",
                        spacing, single ? "single" : "double"));
    }
}

std::optional<bool> read_tune(const CaseValue& value) {
    if (value.entry().kind == Entry::Kind::boolean) return value.boolean();
    if (value.entry().text != "auto") value.refuse("must be \"auto\", true or false");
    return std::nullopt;
}

// Open MPI aborts on a longer name or value.
std::map<std::string, std::string> read_hints(const CaseValue& table) {
    if (table.entry().kind != Entry::Kind::table)
        table.refuse("must be a table of MPI-IO hints, such as { striping_factor = 16 }");
    std::map<std::string, std::string> hints;
    for (const CaseValue& hint : table.members()) {
        const Entry& entry = hint.entry();
        if (entry.key.empty() || entry.key.size() > 35)
            hint.refuse("needs a name of 1 to 35 characters");
        if (!entry.is_scalar() || entry.text.empty() || entry.text.size() > 255)
            hint.refuse("must be a number, true, false or a text of 1 to 255 characters");
        hints[entry.key] = entry.text;
    }
    return hints;
}

}  // namespace

std::vector<Binding> read_bindings(const CaseValue& table) {
    std::vector<Binding> bindings;
    for (const CaseValue& member : table.members()) bindings.push_back(member.binding());
    return bindings;
}

std::vector<Binding> read_named_values(const CaseValue& value) {
    if (value.entry().kind == Entry::Kind::table) return read_bindings(value);
    std::vector<Binding> fields;
    for (const CaseValue& element :
         value.entry().is_scalar() ? std::vector{value} : value.members()) {
        const std::string name = element.text();
        if (!is_identifier(name)) {
            element.refuse(
                fmt::format("takes names; to save an expression, name it in a table, as "
                            "in {{ name = \"{}\" }}",
                            name));
        }
        if (std::ranges::count(fields, name, &Binding::name) > 0) {
            element.refuse(fmt::format("has '{}' twice", name));
        }
        fields.push_back({name, element.entry().place, {element.snippet()}});
    }
    return fields;
}

std::array<double, 2> read_shell(const CaseValue& value) {
    const std::vector<CaseValue> bounds = value.elements(2, false);
    const std::array shell{bounds[0].between(0, unbounded), bounds[1].positive()};
    if (shell[0] > shell[1]) value.refuse("is empty; give the smaller |k| first");
    return shell;
}

Geometry read_grid(const CaseValue& table) {
    Geometry grid;
    if (const auto cells = table.find("cells")) {
        grid.cells = read_extents(*cells, true, most_cells_on_axis, most_cells);
    }
    if (const auto order = table.find("order")) {
        const double value = order->number();
        if (value != 2 && value != 4 && value != 6 && value != 8) {
            order->refuse(fmt::format("must be 2, 4, 6 or 8, not {}", value));
        }
        grid.order = static_cast<int>(value);
    }
    if (const auto precision = table.find("precision")) grid.precision = read_precision(*precision);
    if (const auto system = table.find("coordinates"))
        grid.coordinates = system->choice<Coordinates>(coordinates_names());
    if (grid.is_spherical()) grid.size[1] = std::numbers::pi;
    if (const auto shear = table.find("shear")) {
        grid.shear = shear->number();
        if (grid.slides() && grid.cells.x == 1) {
            shear->refuse(
                "winds a wave along y into one along x, so the grid needs cells along x too");
        }
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (const auto size = table.find("size")) {
            const CaseValue side = size->elements(3, true)[axis];
            grid.size[axis] = side.positive();
            check_spacing(side, grid, axis);
        }
        if (const auto origin = table.find("origin")) {
            const CaseValue corner = origin->elements(3, true)[axis];
            grid.origin[axis] = corner.number();
            if (grid.centre(axis, 0) == grid.centre(axis, 1)) {
                corner.refuse("is so far from zero that neighbouring cells have the same position");
            }
        }
    }
    return grid;
}

InitialSettings read_initial(const CaseValue& table) {
    InitialSettings initial;
    for (const CaseValue& member : table.members()) {
        const Entry& entry = member.entry();
        if (entry.key == "file") {
            initial.file = member.path();
        } else if (entry.key == "time") {
            initial.time = member.number();
        } else if (entry.kind == Entry::Kind::table) {
            read_seed(member, initial);
        } else if (entry.text.ends_with(".h5")) {
            throw InputError(
                entry.key_place,
                fmt::format("'{}' in [initial] can't name a file; did you mean 'file'?",
                            entry.key));
        } else {
            initial.values.push_back(member.binding());
        }
    }
    return initial;
}

double read_courant(const CaseValue& time_table) {
    const auto courant = time_table.find("courant");
    return courant ? courant->positive() : TimeSettings{}.courant;
}

TimeSettings read_time(const CaseValue& table, double start) {
    TimeSettings time;
    if (const auto end = table.find("end")) {
        time.end = end->number();
        if (*time.end < start) end->refuse(fmt::format("lies before the start, t = {}", start));
    }
    if (const auto steps = table.find("steps")) {
        time.steps = steps->integer(0, std::numeric_limits<std::int64_t>::max());
    }
    if (const auto dt = table.find("dt")) time.dt = dt->positive();
    if (const auto dt_max = table.find("dt_max")) time.dt_max = dt_max->positive();
    time.courant = read_courant(table);
    if (const auto courant = table.find("source_courant"))
        time.source_courant = courant->positive();
    if (const auto check = table.find("always_check")) time.always_check = check->boolean();
    if (const auto scheme = table.find("scheme")) {
        time.scheme = scheme->choice<acc::TimeScheme>(acc::time_scheme_names());
    }
    if (const auto walltime = table.find("walltime")) time.walltime = walltime->duration();
    if (const auto condition = table.find("stop_when")) time.stop_when = condition->snippet();
    return time;
}

std::vector<Binding> read_diagnostics(const CaseValue& table) {
    std::vector<Binding> diagnostics = read_bindings(table);
    for (const Binding& column : diagnostics) {
        if (column.name == "step" || column.name == "t" || column.name == "dt") {
            throw InputError(column.place, fmt::format("series.csv already has a column '{}'; "
                                                       "choose another name",
                                                       column.name));
        }
    }
    return diagnostics;
}

OutputSettings read_output(const CaseValue& table) {
    OutputSettings output;
    if (const auto every = table.find("series_every"))
        output.series_every = read_output_times(*every);
    if (const auto every = table.find("snapshot_every"))
        output.snapshot_every = read_output_times(*every);
    if (const auto every = table.find("checkpoint_every"))
        output.checkpoint_every = read_output_times(*every);
    if (const auto every = table.find("checkpoint_walltime"))
        output.checkpoint_walltime = every->duration();
    if (const auto fields = table.find("snapshot_fields"))
        output.snapshot_fields = read_named_values(*fields);
    if (const auto precision = table.find("snapshot_precision"))
        output.snapshot_precision = read_precision(*precision);
    if (const auto cartesian = table.find("snapshot_cartesian"))
        output.snapshot_cartesian = cartesian->boolean();
    if (const auto every = table.find("trajectories_every"))
        output.trajectories_every = read_output_times(*every);
    if (const auto count = table.find("trajectories_count"))
        output.trajectories_count = count->integer(1, std::numeric_limits<std::int64_t>::max());
    if (const auto values = table.find("trajectories"))
        output.trajectories = read_named_values(*values);
    if (const auto timeline = table.find("timeline")) output.timeline = timeline->boolean();
    if (const auto hints = table.find("checkpoint_hints"))
        output.checkpoint_hints = read_hints(*hints);
    return output;
}

ParallelSettings read_parallel(const CaseValue& table) {
    ParallelSettings parallel;
    if (const auto device = table.find("device")) {
        parallel.device = device->choice<ParallelSettings::Device>({"auto", "cpu", "cuda"});
    }
    if (const auto threads = table.find("threads")) {
        parallel.threads = static_cast<int>(threads->integer(1, most_threads));
    }
    if (const auto ranks = table.find("ranks")) {
        parallel.ranks = read_extents(*ranks, false, most_ranks, most_ranks);
    }
    if (const auto ranks = table.find("ranks_per_node")) {
        parallel.ranks_per_node = static_cast<int>(ranks->integer(1, most_ranks));
    }
    if (const auto overlap = table.find("overlap")) parallel.overlap = overlap->boolean();
    if (const auto mapping = table.find("mapping")) {
        parallel.mapping = mapping->choice<ParallelSettings::Mapping>({"morton", "rows"});
    }
    if (const auto buffers = table.find("buffers")) {
        parallel.buffers = buffers->choice<ParallelSettings::Buffers>({"auto", "direct", "staged"});
    }
    if (const auto streams = table.find("streams")) {
        const auto choice = streams->choice({"auto", "merged", "segment"});
        if (choice > 0) parallel.streams = static_cast<StreamSchedule>(choice - 1);
    }
    if (const auto tune = table.find("tune")) parallel.tune = read_tune(*tune);
    if (const auto transport = table.find("transport")) {
        parallel.transport = transport->choice<TransportKind>({"p2p", "shared", "rma"});
        if (parallel.transport != TransportKind::p2p &&
            parallel.buffers == ParallelSettings::Buffers::direct) {
            transport->refuse(
                fmt::format("= \"{}\" moves host memory alone, so it can't go with "
                            "parallel.buffers = \"direct\"; leave that out, or use \"p2p\"",
                            transport_name(parallel.transport)));
        }
    }
    if (const auto method = table.find("transpose")) parallel.transpose = read_transpose(*method);
    if (const auto method = table.find("reduction")) parallel.reduction = read_reduction(*method);
    return parallel;
}

}  // namespace larmor
