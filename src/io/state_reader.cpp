#include "io/state_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "comm/together.hpp"
#include "io/state/header.hpp"
#include "io/state/pieces.hpp"
#include "io/state/resample.hpp"
#include "io/state/stored_field.hpp"
#include "io/state/stored_particles.hpp"

namespace larmor {
namespace {

bool is_proportional(Int3 a, Int3 b) { return a.x * b.y == a.y * b.x && a.x * b.z == a.z * b.x; }

// Its shape has the grid's lengths in another order, or has the grid's proportions only when
// reversed while no coordinates vouch for it.
bool looks_transposed(hid_t file, Int3 stored, Int3 grid) {
    if (stored == grid) return false;
    if (std::ranges::is_permutation(std::array{stored.x, stored.y, stored.z},
                                    std::array{grid.x, grid.y, grid.z})) {
        return true;
    }
    if (is_proportional(stored, grid) || !is_proportional({stored.z, stored.y, stored.x}, grid))
        return false;
    return !h5::has_member(file, "x") ||
           h5::shape_of(h5::open_dataset(file, "x")) != h5::Shape{static_cast<hsize_t>(stored.x)};
}

std::vector<double> fractions_of(std::vector<double> centres, double origin, double size) {
    for (double& centre : centres) centre = (centre - origin) / size;
    return centres;
}

// From the box's attributes, or else from the coordinates, taken as the cells' centres.
std::optional<StoredAxis> stored_axis(hid_t file, int axis, std::int64_t cells,
                                      const Geometry& grid) {
    using Triple = std::array<double, 3>;
    const std::string name{axis_name(axis)};
    StoredAxis stored;
    if (h5::has_attribute(file, "size")) {
        stored.size = h5::read_attribute<Triple>(file, "size")[axis];
        if (h5::has_attribute(file, "origin"))
            stored.origin = h5::read_attribute<Triple>(file, "origin")[axis];
        if (h5::has_attribute(file, "periodic"))
            stored.periodic = h5::read_attribute<Triple>(file, "periodic")[axis] != 0;
        if (h5::has_member(file, "widths") && h5::has_member(file, "widths/" + name))
            stored.fractions =
                fractions_of(h5::read_numbers(file, name), stored.origin.value_or(0), stored.size);
        return stored;
    }
    if (cells < 2 || !h5::has_member(file, name)) return std::nullopt;
    const std::vector<double> centres = h5::read_numbers(file, name);
    if (std::ssize(centres) != cells) return std::nullopt;
    const double spacing = (centres.back() - centres.front()) / static_cast<double>(cells - 1);
    stored.size = spacing * static_cast<double>(cells);
    stored.origin = centres.front() - spacing / 2;
    stored.uniform = std::ranges::adjacent_find(centres, [&](double low, double high) {
                         return std::abs(high - low - spacing) > 0.01 * std::abs(spacing);
                     }) == centres.end();
    // Unequal centres don't tell where the box ends, so only a stretched grid trusts them.
    const double origin = grid.origin.at(axis), size = grid.size.at(axis);
    if (!stored.uniform && grid.stretched.at(axis) && centres.front() >= origin &&
        centres.back() <= origin + size) {
        return StoredAxis{size, origin, std::nullopt, false, fractions_of(centres, origin, size)};
    }
    return stored;
}

// Another program may mean something else by these names.
void add_box_and_time(hid_t file, const Geometry& grid, FieldMatch& match) {
    try {
        for (int axis = 0; axis < 3; ++axis)
            match.axes.at(axis) = stored_axis(file, axis, match.file_cells[axis], grid);
        if (h5::has_attribute(file, "time")) match.time = h5::read_attribute<double>(file, "time");
        if (h5::has_attribute(file, "format_version")) match.shear = 0;
        if (h5::has_attribute(file, "coordinate_system"))
            match.coordinates =
                coordinates_named(h5::read_text_attribute(file, "coordinate_system"));
        if (h5::has_attribute(file, "shear"))
            match.shear = h5::read_attribute<double>(file, "shear");
    } catch (const h5::Error&) {
        return;
    }
}

// A file that says nothing of an axis, and has as many cells along it, was made for this grid.
Resampler resampler_for(const FieldMatch& match, const Geometry& grid) {
    std::array<bool, 3> wraps = grid.periodic;
    if (grid.slides()) wraps[0] = false;  // the cells across a sheared face are offset
    Resampler resampler(match.file_cells, grid.cells, grid.order, wraps);
    for (int axis = 0; axis < 3; ++axis) {
        const std::optional<StoredAxis>& stored = match.axes.at(axis);
        if (!stored && match.file_cells[axis] == grid.cells[axis]) continue;
        const std::vector<double> from = stored ? stored->fractions : std::vector<double>{};
        if (!from.empty() &&
            (std::ssize(from) != match.file_cells[axis] ||
             std::ranges::adjacent_find(from, std::not_fn(std::less())) != from.end()))
            throw h5::Error(
                fmt::format("its /{} must rise, and have a value for each cell", axis_name(axis)));
        const auto& stretched = grid.stretched.at(axis);
        resampler.set_centres(
            axis, from,
            stretched ? fractions_of(stretched->centres, grid.origin.at(axis), grid.size.at(axis))
                      : std::vector<double>{});
    }
    return resampler;
}

FieldMatch match_in_file(hid_t file, const Geometry& grid, const std::vector<std::string>& names) {
    const Int3 cells = grid.cells;
    if (!h5::has_member(file, "fields")) {
        throw h5::Error("it has no group /fields; store each field as /fields/<name>");
    }
    FieldMatch match{.extra = h5::member_names(file, "fields"), .file_cells = cells};
    std::string first;
    for (const std::string& name : names) {
        if (std::erase(match.extra, name) == 0) {
            match.missing.push_back(name);
            continue;
        }
        const StoredField field(file, name, cells);
        if (looks_transposed(file, field.cells(), cells)) {
            throw h5::Error(
                fmt::format("the field {} looks transposed: its shape is ({}), and the grid's is "
                            "(nz, ny, nx) = "
                            "({}, {}, {}); save it with x last, as array.T does in NumPy",
                            name, fmt::join(field.shape(), ", "), cells.z, cells.y, cells.x));
        }
        if (!first.empty() && field.cells() != match.file_cells) {
            throw h5::Error(fmt::format("the fields {} and {} differ in shape", first, name));
        }
        if (first.empty()) first = name;
        match.file_cells = field.cells();
    }
    add_box_and_time(file, grid, match);
    if (match.coordinates.value_or(grid.coordinates) != grid.coordinates) {
        throw h5::Error(
            fmt::format("it has {} coordinates, and the grid has {} ones; a state is interpolated "
                        "only within one system",
                        Geometry{.coordinates = *match.coordinates}.coordinates_name(),
                        grid.coordinates_name()));
    }
    match.is_interpolated = !resampler_for(match, grid).only_copies();
    return match;
}

// Reads cells that may lie beyond the field's periodic box.
void read_window(const StoredField& field, const Box& window, std::vector<double>& values) {
    values.resize(window.cells());
    const Int3 period = field.cells();
    Int3 first;
    for (int axis = 0; axis < 3; ++axis) {
        first[axis] = window.begin[axis] < 0 ? -round_up(-window.begin[axis], period[axis]) : 0;
    }
    for (Int3 image = first; image.z < window.end.z; image.z += period.z) {
        for (image.y = first.y; image.y < window.end.y; image.y += period.y) {
            for (image.x = first.x; image.x < window.end.x; image.x += period.x) {
                const Box frame = window.moved(-image);
                const Box part = intersection(frame, {{}, period});
                if (!part.empty()) field.read(part, frame, Precision::float64, values.data());
            }
        }
    }
}

void check_values(const StoredField& field, const Box& window, const std::vector<double>& values,
                  Precision precision) {
    const double limit = precision == Precision::float32 ? std::numeric_limits<float>::max()
                                                         : std::numeric_limits<double>::max();
    const auto bad =
        std::ranges::find_if(values, [&](double value) { return !(std::abs(value) <= limit); });
    if (bad == values.end()) return;
    Int3 cell;
    std::int64_t index = bad - values.begin();
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t period = field.cells()[axis];
        cell[axis] =
            ((window.begin[axis] + index % window.extent()[axis]) % period + period) % period;
        index /= window.extent()[axis];
    }
    throw h5::Error(
        fmt::format("the field {} is {} in the cell (x, y, z) = ({}, {}, {}), which is {}",
                    field.name(), *bad, cell.x, cell.y, cell.z,
                    std::isfinite(*bad) ? "too large for single precision" : "not finite"));
}

void load_field(const StoredField& field, const Resampler& resampler, FieldStore& store,
                int index) {
    const Geometry& grid = store.geometry();
    std::vector<double> values;
    std::vector<std::byte> scratch;
    for (const Box& tile : resampler.tiles_of(store.owned())) {
        const Box window = resampler.window_of(tile);
        read_window(field, window, values);
        check_values(field, window, values, grid.precision);
        resampler.apply(tile, values);
        store.write(index, tile,
                    in_precision(std::as_bytes(std::span(values)), Precision::float64,
                                 grid.precision, scratch));
    }
}

template <class Work>
auto with_file_alone(const std::filesystem::path& path, const Work& work) {
    try {
        return h5::read_file(path, work);
    } catch (const h5::Error& error) {
        throw InputError(Place{path.string()}, error.what());
    }
}

// Each rank reads for itself, with no collective call that a bad file could leave hanging.
template <class Work>
auto with_state_file(const std::filesystem::path& path, const Communicator& ranks,
                     const Work& work) {
    return together(ranks, [&] { return with_file_alone(path, work); });
}

}  // namespace

FieldMatch match_fields(const std::filesystem::path& path, const Geometry& grid,
                        const std::vector<std::string>& names, const Communicator& ranks) {
    return with_state_file(path, ranks,
                           [&](hid_t file) { return match_in_file(file, grid, names); });
}

FieldMatch read_fields(const std::filesystem::path& path, FieldStore& store,
                       const Communicator& ranks) {
    return with_state_file(path, ranks, [&](hid_t file) {
        const std::vector<std::string> names = store.names();
        const Int3 cells = store.geometry().cells;
        FieldMatch match = match_in_file(file, store.geometry(), names);
        const Resampler resampler = resampler_for(match, store.geometry());
        for (int index = 0; index < std::ssize(names); ++index) {
            if (std::ranges::count(match.missing, names[index]) > 0) continue;
            load_field(StoredField(file, names[index], cells), resampler, store, index);
        }
        return match;
    });
}

std::vector<ParticleDataset> find_particles(const std::filesystem::path& path,
                                            const std::vector<std::string>& species) {
    return with_file_alone(path, [&](hid_t file) {
        std::vector<ParticleDataset> found;
        for (const std::string& name : species)
            std::ranges::copy(datasets_in(file, name), std::back_inserter(found));
        return found;
    });
}

std::vector<ParticleArray> read_particles(const std::filesystem::path& path,
                                          const std::vector<ParticleDataset>& datasets,
                                          const Communicator& ranks) {
    return with_state_file(path, ranks, [&](hid_t file) {
        std::vector<ParticleArray> arrays;
        for (const ParticleDataset& dataset : datasets) {
            const ParticleArray& array =
                arrays.emplace_back(read_share(file, dataset, ranks.rank(), ranks.size()));
            if (const auto bad = array.first_not_finite())
                throw h5::Error(
                    fmt::format("/{} is not finite for particle {}", dataset.path(), *bad));
        }
        return arrays;
    });
}

}  // namespace larmor
