#include "io/records/segment.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "base/environment.hpp"
#include "io/files.hpp"
#include "io/state/memory_file.hpp"

namespace larmor {
namespace {

constexpr std::int64_t segment_format_version = 1;
constexpr std::size_t segment_metadata_bytes = 2048;

hid_t stored_type(RecordArray::Type type) {
    if (type == RecordArray::Type::int64) return H5T_NATIVE_INT64;
    return type == RecordArray::Type::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

void make_group_for(hid_t file, const std::string& name) {
    const std::size_t slash = name.find('/');
    if (slash != std::string::npos && !h5::has_member(file, name.substr(0, slash))) {
        h5::make_group(file, name.substr(0, slash));
    }
}

// `values` has every record's part.
void write_record_array(hid_t file, const RecordArray& array, const std::vector<double>& values) {
    make_group_for(file, array.name);
    h5::Shape shape{values.size() / array.size()};
    shape.insert(shape.end(), array.shape.begin(), array.shape.end());
    const h5::Handle dataset = h5::make_dataset(file, array.name, stored_type(array.type), shape);
    h5::check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
              "write " + array.name);
    h5::write_text_attribute(dataset, "description", array.description);
    h5::write_text_attribute(dataset, "dimensions", array.dimensions);
}

template <class Member>
std::string names_of(const std::vector<Member>& members) {
    std::string names;
    for (const Member& member : members) names += (names.empty() ? "" : " ") + member.name;
    return names;
}

void fill_segment_file(hid_t file, const Segment& segment) {
    const RecordLayout& layout = segment.layout;
    h5::write_attribute(file, "format_version", segment_format_version);
    h5::write_text_attribute(file, "coordinates", names_of(layout.coordinates));
    h5::write_text_attribute(file, "arrays", names_of(layout.arrays));
    if (!layout.coordinate_system.empty())
        h5::write_text_attribute(file, "coordinate_system", layout.coordinate_system);

    if (!layout.parameters.empty()) h5::write_named_texts(file, "parameters", layout.parameters);
    if (!layout.constants.empty()) h5::write_named_texts(file, "constants", layout.constants);

    std::vector<double> times, steps;
    for (const Record& record : segment.records) {
        times.push_back(record.time);
        steps.push_back(static_cast<double>(record.step));
    }
    h5::write_numbers(file, "t", times);
    write_record_array(file, {"step", "the step", "t", {}, RecordArray::Type::int64}, steps);
    for (const auto& [name, values] : layout.coordinates) {
        make_group_for(file, name);
        h5::write_numbers(file, name, values);
    }
    for (std::size_t i = 0; i < layout.arrays.size(); ++i) {
        std::vector<double> values;
        for (const Record& record : segment.records) {
            values.insert(values.end(), record.arrays[i].begin(), record.arrays[i].end());
        }
        write_record_array(file, layout.arrays[i], values);
    }
}

RecordArray describe_record_array(hid_t file, const std::string& name, std::size_t records) {
    const h5::Handle dataset = h5::open_dataset(file, name);
    const h5::Shape shape = h5::shape_of(dataset);
    if (shape.empty() || shape[0] != records || std::ranges::count(shape, 0) > 0) {
        throw h5::Error(name + " doesn't have one entry a record");
    }
    const h5::Handle type(H5Dget_type(dataset), "read the type of " + name);
    return {name,
            h5::read_text_attribute(dataset, "description"),
            h5::read_text_attribute(dataset, "dimensions"),
            {shape.begin() + 1, shape.end()},
            H5Tget_class(type) == H5T_INTEGER ? RecordArray::Type::int64
            : H5Tget_size(type) == 4          ? RecordArray::Type::float32
                                              : RecordArray::Type::float64};
}

Segment segment_in(hid_t file) {
    const std::vector<double> times = h5::read_numbers(file, "t");
    const std::vector<double> steps = h5::read_numbers(file, "step");
    if (steps.size() != times.size()) throw h5::Error("t and step differ in length");

    Segment segment;
    for (std::size_t i = 0; i < times.size(); ++i) {
        segment.records.push_back({.time = times[i], .step = static_cast<std::int64_t>(steps[i])});
    }
    if (h5::has_attribute(file, "coordinate_system"))
        segment.layout.coordinate_system = h5::read_text_attribute(file, "coordinate_system");
    const auto notes = [&](const std::string& name) {
        const bool is_array = std::ranges::any_of(
            split(h5::read_text_attribute(file, "arrays")),
            [&](const std::string& array) { return array.substr(0, array.find('/')) == name; });
        return is_array || !h5::has_member(file, name) ? NamedTexts{}
                                                       : h5::read_named_texts(file, name);
    };
    segment.layout.parameters = notes("parameters");
    segment.layout.constants = notes("constants");
    for (const std::string& name : split(h5::read_text_attribute(file, "coordinates"))) {
        segment.layout.coordinates.push_back({name, h5::read_numbers(file, name)});
    }
    for (const std::string& name : split(h5::read_text_attribute(file, "arrays"))) {
        segment.layout.arrays.push_back(describe_record_array(file, name, times.size()));
        const std::int64_t size = segment.layout.arrays.back().size();
        const std::vector<double> values = h5::read_numbers(file, name);
        for (auto next = values.begin(); Record & record : segment.records) {
            record.arrays.emplace_back(next, next + size);
            next += size;
        }
    }
    return segment;
}

}  // namespace

std::int64_t RecordArray::size() const {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

void write_segment(const std::filesystem::path& path, const Segment& segment) {
    const h5::Quiet quiet;
    h5::MemoryFile file(segment_metadata_bytes);
    fill_segment_file(file.id(), segment);
    const std::vector<std::byte> image = file.close();
    write_atomically(path, {reinterpret_cast<const char*>(image.data()), image.size()});
}

Segment read_segment(const std::filesystem::path& path) { return h5::read_file(path, segment_in); }

}  // namespace larmor
