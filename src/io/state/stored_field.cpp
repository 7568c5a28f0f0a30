#include "io/state/stored_field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace larmor {
namespace {

constexpr hsize_t longest_stored_axis = hsize_t{1} << 30;
constexpr std::size_t chunk_cache_bytes = 64 << 20;

void check_filters(hid_t creation, const std::string& name) {
    for (int index = 0; index < H5Pget_nfilters(creation); ++index) {
        std::array<char, 64> filter{};
        std::size_t settings = 0;
        const H5Z_filter_t id = H5Pget_filter2(creation, index, nullptr, &settings, nullptr,
                                               filter.size() - 1, filter.data(), nullptr);
        if (H5Zfilter_avail(id) <= 0) {
            throw h5::Error(
                fmt::format("the field {} is compressed with '{}' (filter {}), which this "
                            "HDF5 lacks; save it with gzip or no compression",
                            name, filter.data(), id));
        }
    }
}

// A chunk that the cache can't hold would be decompressed again for every piece.
h5::Handle open_with_chunk_cache(hid_t file, const std::string& name) {
    const std::string path = "fields/" + name;
    std::size_t chunk_bytes = sizeof(double);
    {
        h5::Handle dataset = h5::open_dataset(file, path);
        const h5::Handle creation(H5Dget_create_plist(dataset), "read the layout of " + path);
        if (H5Pget_layout(creation) != H5D_CHUNKED) return dataset;
        check_filters(creation, name);
        std::array<hsize_t, 3> chunk{1, 1, 1};
        h5::check(H5Pget_chunk(creation, 3, chunk.data()), "read the chunks of " + path);
        chunk_bytes *= chunk[0] * chunk[1] * chunk[2];
    }
    const h5::Handle access = h5::properties(H5P_DATASET_ACCESS);
    h5::check(H5Pset_chunk_cache(access, 10007, std::max(chunk_bytes, chunk_cache_bytes), 1),
              "size the chunk cache");
    return {H5Dopen2(file, path.c_str(), access), "open the dataset " + path};
}

// As many axes as the array has dimensions: those of more than one cell if they are that many.
std::vector<int> axes_of_array(std::size_t dimensions, Int3 grid_cells) {
    std::vector<int> axes;
    for (int axis = 2; axis >= 0; --axis) {
        if (grid_cells[axis] > 1) axes.push_back(axis);
    }
    if (dimensions == 0 || dimensions > 3 || dimensions < axes.size()) return {};
    if (dimensions == axes.size()) return axes;
    axes = {2, 1, 0};
    return {axes.end() - static_cast<std::ptrdiff_t>(dimensions), axes.end()};
}

h5::Handle selection(const h5::Shape& whole, const h5::Shape& start, const h5::Shape& count) {
    h5::Handle space = h5::make_space(whole);
    h5::check(
        H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
        "select cells");
    return space;
}

}  // namespace

StoredField::StoredField(hid_t file, const std::string& name, Int3 grid_cells)
    : name_(name),
      dataset_(open_with_chunk_cache(file, name)),
      shape_(h5::shape_of(dataset_)),
      axes_(axes_of_array(shape_.size(), grid_cells)) {
    const h5::Handle type(H5Dget_type(dataset_), "read the type of " + name);
    const H5T_class_t kind = H5Tget_class(type);
    if (kind != H5T_FLOAT && kind != H5T_INTEGER) {
        throw h5::Error(
            fmt::format("the field {} doesn't hold real numbers; save it as float64", name));
    }
    const auto unfit = [](hsize_t length) { return length == 0 || length > longest_stored_axis; };
    if (axes_.empty() || std::ranges::any_of(shape_, unfit)) {
        throw h5::Error(fmt::format(
            "the field {} has the shape ({}), and the grid needs (nz, ny, nx) = ({}, {}, {})", name,
            fmt::join(shape_, ", "), grid_cells.z, grid_cells.y, grid_cells.x));
    }
    for (std::size_t i = 0; i < axes_.size(); ++i)
        cells_[axes_[i]] = static_cast<std::int64_t>(shape_[i]);
}

h5::Shape StoredField::along_axes(Int3 values) const {
    h5::Shape shape;
    for (const int axis : axes_) shape.push_back(values[axis]);
    return shape;
}

void StoredField::read(const Box& box, const Box& frame, Precision precision, void* values) const {
    const h5::Shape count = along_axes(box.extent());
    const h5::Handle stored = selection(shape_, along_axes(box.begin), count);
    const h5::Handle memory =
        selection(along_axes(frame.extent()), along_axes(box.begin - frame.begin), count);
    h5::check(H5Dread(dataset_, h5::native_type(precision), memory, stored, H5P_DEFAULT, values),
              "read the field " + name_);
}

}  // namespace larmor
