#include "io/state/header.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acc/ir/volume.hpp"
#include "io/state/hdf5.hpp"
#include "io/state/memory_file.hpp"
#include "io/state/stored_particles.hpp"

namespace larmor {
namespace {

std::vector<double> cell_centres(const Geometry& grid, int axis) {
    std::vector<double> centres(grid.cells[axis]);
    for (std::int64_t cell = 0; cell < grid.cells[axis]; ++cell)
        centres[cell] = grid.centre(axis, cell);
    return centres;
}

template <class Rows, class Row, class Cell>
auto column_of(const Rows& rows, Cell Row::*member) {
    std::vector<std::remove_const_t<Cell>> column;
    column.reserve(rows.size());
    for (const Row& row : rows) column.push_back(row.*member);
    return column;
}

void write_parameters(hid_t file, const RunRecord& record) {
    h5::write_named_texts(file, "parameters", record.parameters);
    if (!record.constants.empty()) h5::write_named_texts(file, "constants", record.constants);
}

void write_run_record(hid_t file, const RunRecord& record) {
    using Number = decltype(record.numbers)::value_type;
    h5::write_attribute(file, "last_dt", record.last_dt);
    if (record.next_dt) h5::write_attribute(file, "next_dt", *record.next_dt);
    h5::write_text(file, "case", record.case_text);

    const h5::Handle model = h5::make_group(file, "model");
    const std::vector<bool> shipped = column_of(record.sources, &acc::SourceText::shipped);
    h5::write_texts(model, "names", column_of(record.sources, &acc::SourceText::name));
    h5::write_texts(model, "texts", column_of(record.sources, &acc::SourceText::text));
    h5::write_numbers(model, "shipped", {shipped.begin(), shipped.end()});

    write_parameters(file, record);

    const h5::Handle numbers = h5::make_group(file, "run");
    h5::write_texts(numbers, "names", column_of(record.numbers, &Number::first));
    h5::write_numbers(numbers, "values", column_of(record.numbers, &Number::second));
}

// The columns of a table must be equally long.
template <class Column>
Column as_long_as(const std::vector<std::string>& names, Column column) {
    if (column.size() != names.size())
        throw h5::Error("its lists of names and values differ in length");
    return column;
}

void read_run_record(hid_t file, RunRecord& record) {
    record.last_dt = h5::read_attribute<double>(file, "last_dt");
    if (h5::has_attribute(file, "next_dt"))
        record.next_dt = h5::read_attribute<double>(file, "next_dt");
    for (const std::string& text : h5::read_texts(file, "case")) record.case_text += text;

    std::vector<std::string> names = h5::read_texts(file, "model/names");
    const auto texts = as_long_as(names, h5::read_texts(file, "model/texts"));
    const auto shipped = as_long_as(names, h5::read_numbers(file, "model/shipped"));
    for (std::size_t i = 0; i < names.size(); ++i)
        record.sources.push_back({names[i], texts[i], shipped[i] != 0});

    record.parameters = h5::read_named_texts(file, "parameters");

    names = h5::read_texts(file, "run/names");
    const auto numbers = as_long_as(names, h5::read_numbers(file, "run/values"));
    for (std::size_t i = 0; i < names.size(); ++i) record.numbers[names[i]] = numbers[i];
}

void write_uneven_cells(hid_t file, const Geometry& grid) {
    if (grid.is_uniform()) return;
    h5::write_text_attribute(file, "coordinate_system", grid.coordinates_name());
    const h5::Handle widths = h5::make_group(file, "widths"),
                     weights = h5::make_group(file, "weights");
    for (int axis = 0; axis < 3; ++axis) {
        if (const auto& stretched = grid.stretched.at(axis))
            h5::write_numbers(widths, {axis_name(axis)}, stretched->widths);
        std::vector<double> shares = acc::volume_weights(grid, axis);
        shares.resize(grid.cells[axis], 1);
        h5::write_numbers(weights, {axis_name(axis)}, shares);
    }
}

void write_all_but_fields(hid_t file, const StateHeader& header) {
    h5::write_attribute(file, "format_version", state_format_version);
    h5::write_attribute(file, "time", header.record.time);
    h5::write_attribute(file, "step", header.record.step);
    h5::write_attribute(file, "size", header.grid.size);
    h5::write_attribute(file, "origin", header.grid.origin);
    std::array<double, 3> periodic{};
    std::ranges::copy(header.grid.periodic, periodic.begin());
    h5::write_attribute(file, "periodic", periodic);
    if (header.grid.shear != 0) h5::write_attribute(file, "shear", header.grid.shear);
    h5::write_attribute(file, "order", std::int64_t{header.grid.order});
    for (int axis = 0; axis < 3; ++axis) {
        h5::write_numbers(file, {axis_name(axis)}, cell_centres(header.grid, axis));
    }
    write_uneven_cells(file, header.grid);
    if (header.checksum) {
        h5::write_attribute(file, "checksum", *header.checksum);
        write_run_record(file, header.record);
    } else {
        write_parameters(file, header.record);
    }
}

void write_species(hid_t file, const std::vector<ParticleDataset>& datasets) {
    std::vector<std::string> names = column_of(datasets, &ParticleDataset::species);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    if (!names.empty()) h5::write_texts(file, "particles", names);
    for (const std::string& name : names) h5::make_group(file, name);
}

std::int64_t bytes_in(const ParticleDataset& dataset) { return 8 * dataset.count * dataset.width; }

h5::Shape shape_of_field(Int3 cells) {
    return {static_cast<hsize_t>(cells.z), static_cast<hsize_t>(cells.y),
            static_cast<hsize_t>(cells.x)};
}

Geometry read_geometry(hid_t file) {
    Geometry grid;
    grid.size = h5::read_attribute<std::array<double, 3>>(file, "size");
    grid.origin = h5::read_attribute<std::array<double, 3>>(file, "origin");
    grid.order = static_cast<int>(h5::read_attribute<std::int64_t>(file, "order"));
    if (h5::has_attribute(file, "shear")) grid.shear = h5::read_attribute<double>(file, "shear");
    const bool is_uneven = h5::has_attribute(file, "coordinate_system");
    if (is_uneven)
        grid.coordinates = coordinates_named(h5::read_text_attribute(file, "coordinate_system"));
    for (int axis = 0; axis < 3; ++axis) {
        const std::vector<double> centres = h5::read_numbers(file, {axis_name(axis)});
        grid.cells[axis] = std::ssize(centres);
        if (const std::string widths = fmt::format("widths/{}", axis_name(axis));
            is_uneven && h5::has_member(file, widths)) {
            grid.stretched.at(axis) = std::make_shared<StretchedAxis>(
                StretchedAxis{centres, h5::read_numbers(file, widths)});
        }
        if (centres != cell_centres(grid, axis))
            throw h5::Error("its coordinates don't fit its box");
    }
    return grid;
}

Precision check_stored_field(hid_t file, const std::string& name, Int3 cells) {
    const h5::Handle dataset = h5::open_dataset(file, "fields/" + name);
    if (h5::shape_of(dataset) != shape_of_field(cells)) {
        throw h5::Error(fmt::format("the field {} doesn't fit its coordinates", name));
    }
    const h5::Handle type(H5Dget_type(dataset), "read the type of " + name);
    return H5Tget_size(type) == sizeof(float) ? Precision::float32 : Precision::float64;
}

StateHeader header_in(hid_t file, const std::filesystem::path& path) {
    const auto version = h5::read_attribute<std::int64_t>(file, "format_version");
    if (version > state_format_version) {
        throw InputError(
            fmt::format("{} has format version {}, and this Larmor reads up to version {}; "
                        "use the newer Larmor that wrote it",
                        path.string(), version, state_format_version));
    }
    StateHeader header{.grid = read_geometry(file), .fields = h5::member_names(file, "fields")};
    for (const std::string& name : header.fields) {
        header.grid.precision = check_stored_field(file, name, header.grid.cells);
    }
    if (h5::has_member(file, "cartesian")) {
        for (const std::string& name : h5::member_names(file, "cartesian"))
            header.fields.push_back(cartesian_prefix + name);
    }
    for (const std::string& species : species_in(file))
        std::ranges::copy(datasets_in(file, species), std::back_inserter(header.particles));
    header.record.time = h5::read_attribute<double>(file, "time");
    header.record.step = h5::read_attribute<std::int64_t>(file, "step");
    if (h5::has_attribute(file, "checksum")) {
        header.checksum = h5::read_attribute<std::uint64_t>(file, "checksum");
        read_run_record(file, header.record);
    }
    return header;
}

}  // namespace

Coordinates coordinates_named(const std::string& name) {
    const std::vector<std::string> names = coordinates_names();
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        throw h5::Error(fmt::format("its coordinates, '{}', are unknown", name));
    return static_cast<Coordinates>(found - names.begin());
}

StateLayout lay_out(const StateHeader& header) {
    const h5::Quiet quiet;
    // Fields that fill a page start on one, which on some nodes has 64 KiB. Smaller ones would be
    // put in the gaps that aligning leaves in the header.
    std::vector<std::int64_t> sizes(header.fields.size(),
                                    header.grid.cells.product() * bytes_of(header.grid.precision));
    for (const ParticleDataset& dataset : header.particles) sizes.push_back(bytes_in(dataset));
    const std::int64_t least = sizes.empty() ? 0 : std::ranges::min(sizes);
    const std::int64_t page = least < (1 << 20) ? 4096 : 65536;
    h5::MemoryFile file(
        (header.grid.is_uniform() ? 8192 : 16384) + 1024 * (sizes.size() + header.particles.size()),
        std::max(least, page), least < page ? 1 : page);
    write_all_but_fields(file.id(), header);
    write_species(file.id(), header.particles);

    StateLayout layout;
    {
        const h5::Handle group = h5::make_group(file.id(), "fields");
        if (std::ranges::count(header.fields, cartesian_prefix + "x") > 0)
            h5::make_group(file.id(), "cartesian");
        for (const std::string& name : header.fields) {
            const h5::Handle dataset =
                h5::make_dataset(group, name, h5::native_type(header.grid.precision),
                                 shape_of_field(header.grid.cells));
            layout.offsets.push_back(static_cast<std::int64_t>(H5Dget_offset(dataset)));
        }
    }
    for (const ParticleDataset& particles : header.particles) {
        h5::Shape shape{static_cast<hsize_t>(particles.count), 3};
        shape.resize(particles.width == 1 ? 1 : 2);
        const h5::Handle dataset =
            h5::make_dataset(file.id(), particles.path(), H5T_NATIVE_DOUBLE, shape);
        layout.offsets.push_back(static_cast<std::int64_t>(H5Dget_offset(dataset)));
    }
    layout.head = file.close();
    layout.bytes = std::ssize(layout.head);
    if (!layout.offsets.empty()) {
        const std::int64_t first = std::ranges::min(layout.offsets);
        if (first < std::ssize(layout.head))
            throw std::logic_error("HDF5 put metadata among the fields");
        layout.head.resize(first);
        const auto last = std::ranges::max_element(layout.offsets);
        layout.bytes = *last + sizes[last - layout.offsets.begin()];
    }
    return layout;
}

StateHeader read_header(const std::filesystem::path& path) {
    return h5::read_file(path, [&](hid_t file) { return header_in(file, path); });
}

}  // namespace larmor
