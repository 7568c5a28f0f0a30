#include "io/state/hdf5.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <exception>
#include <system_error>

#include "base/error.hpp"

namespace larmor::h5 {
namespace {

constexpr hssize_t largest_small_dataset = hssize_t{1} << 33;  // bytes, as in 2^30 coordinates

template <class T>
hid_t element_type() {
    if (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
    return std::is_same_v<T, std::uint64_t> ? H5T_NATIVE_UINT64 : H5T_NATIVE_DOUBLE;
}

template <class T>
constexpr hsize_t element_count = sizeof(T) / sizeof(double);

struct Complaint {
    std::string reason = "HDF5 gives no reason";
    int system_cause = 0;
};

// HDF5 gives errno only within its text.
herr_t note_complaint(unsigned depth, const H5E_error2_t* error, void* noted) {
    constexpr std::string_view label = ", errno = ";
    auto& complaint = *static_cast<Complaint*>(noted);
    const std::string_view text = error->desc != nullptr ? error->desc : "";
    if (depth == 0 && !text.empty()) complaint.reason = text;
    if (const std::size_t at = text.rfind(label); at != std::string_view::npos) {
        std::from_chars(text.data() + at + label.size(), text.data() + text.size(),
                        complaint.system_cause);
    }
    return 0;
}

Handle open_without_lock(const std::filesystem::path& path) {
    struct stat status {};
    const bool found = ::access(path.c_str(), R_OK) == 0 && ::stat(path.c_str(), &status) == 0;
    if (const int cause = !found ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0) {
        constexpr std::array mistakes{ENOENT, EACCES, EISDIR, ENOTDIR, ELOOP, ENAMETOOLONG};
        if (std::ranges::count(mistakes, cause) == 0) throw ReadFailure(cause);
        throw InputError(ReadFailure(cause, path).what());
    }
    if (!S_ISREG(status.st_mode)) throw Error("it is not a regular file");
    const Handle access = properties(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
    check(H5Pset_file_locking(access, false, true), "turn off file locking");
#endif
    return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), "open it as HDF5"};
}

// With no time stamps, equal contents give equal files.
Handle timeless_properties(hid_t kind) {
    Handle list = properties(kind);
    check(H5Pset_obj_track_times(list, false), "turn off time stamps");
    return list;
}

Handle string_type(std::size_t length) {
    Handle type(H5Tcopy(H5T_C_S1), "make a string type");
    check(H5Tset_size(type, length), "size a string type");
    check(H5Tset_strpad(type, H5T_STR_NULLPAD), "pad a string type");
    check(H5Tset_cset(type, H5T_CSET_UTF8), "make a UTF-8 type");
    return type;
}

void write_whole(hid_t parent, const std::string& name, hid_t type, const Shape& shape,
                 const void* values) {
    const Handle dataset = make_dataset(parent, name, type, shape);
    if (shape == Shape{0}) return;
    check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), "write " + name);
}

void write_strings(hid_t parent, const std::string& name, const std::vector<std::string>& texts,
                   const Shape& shape) {
    std::size_t length = 1;
    for (const std::string& text : texts) length = std::max(length, text.size());
    std::string padded;
    for (const std::string& text : texts) padded.append(text).append(length - text.size(), '\0');
    write_whole(parent, name, string_type(length), shape, padded.data());
}

template <class T>
std::vector<T> read_whole(hid_t dataset, const std::string& name, hid_t type) {
    const Handle space(H5Dget_space(dataset), "read the shape of " + name);
    const hssize_t count = check(H5Sget_simple_extent_npoints(space), "read the shape of " + name);
    const auto size = static_cast<hssize_t>(H5Tget_size(type));
    if (count > largest_small_dataset / size) throw Error(name + " is absurdly large");
    std::vector<T> values(count * size / sizeof(T));
    if (count > 0)
        check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), "read " + name);
    return values;
}

}  // namespace

void fail(const std::string& doing) {
    Complaint complaint;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_complaint, &complaint);
    H5Eclear2(H5E_DEFAULT);
    // A damaged address gives EINVAL.
    if (complaint.system_cause != 0 && complaint.system_cause != EINVAL)
        throw ReadFailure(complaint.system_cause);
    throw Error(fmt::format("cannot {} ({})", doing, complaint.reason));
}

Quiet::Quiet() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

ReadOnlyFile::ReadOnlyFile(const std::filesystem::path& path) : file_(open_without_lock(path)) {}

hid_t native_type(Precision precision) {
    return precision == Precision::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

Handle properties(hid_t kind) { return {H5Pcreate(kind), "make a property list"}; }

Handle make_space(const Shape& shape) {
    return {shape.empty() ? H5Screate(H5S_SCALAR)
                          : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr),
            "make a dataspace"};
}

Handle make_group(hid_t parent, const std::string& name) {
    const Handle creation = timeless_properties(H5P_GROUP_CREATE);
    return {H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT), "create " + name};
}

Handle make_dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape) {
    const Handle creation = timeless_properties(H5P_DATASET_CREATE);
    check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY), "allocate early");
    check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER), "turn off filling");
    const Handle space = make_space(shape);
    return {H5Dcreate2(parent, name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT),
            "create " + name};
}

bool has_member(hid_t parent, const std::string& name) {
    return check(H5Lexists(parent, name.c_str(), H5P_DEFAULT), "look for " + name) > 0;
}

bool has_attribute(hid_t owner, const std::string& name) {
    return check(H5Aexists(owner, name.c_str()), "look for the attribute " + name) > 0;
}

std::vector<std::string> member_names(hid_t parent, const std::string& group) {
    const Handle opened(H5Gopen2(parent, group.c_str(), H5P_DEFAULT), "open the group " + group);
    std::vector<std::string> names;
    const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    check(H5Literate(opened, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &names),
          "list " + group);
    std::ranges::sort(names);
    return names;
}

Handle open_dataset(hid_t parent, const std::string& name) {
    return {H5Dopen2(parent, name.c_str(), H5P_DEFAULT), "open the dataset " + name};
}

Shape shape_of(hid_t dataset) {
    const Handle space(H5Dget_space(dataset), "read a shape");
    Shape shape(check(H5Sget_simple_extent_ndims(space), "read a shape"));
    check(H5Sget_simple_extent_dims(space, shape.data(), nullptr), "read a shape");
    return shape;
}

template <class T>
void write_attribute(hid_t owner, const std::string& name, const T& value) {
    const Handle space = make_space(element_count<T> == 1 ? Shape{} : Shape{element_count<T>});
    const Handle attribute(
        H5Acreate2(owner, name.c_str(), element_type<T>(), space, H5P_DEFAULT, H5P_DEFAULT),
        "create the attribute " + name);
    check(H5Awrite(attribute, element_type<T>(), &value), "write the attribute " + name);
}

template <class T>
T read_attribute(hid_t owner, const std::string& name) {
    const std::string doing = "read the attribute " + name;
    const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT), doing);
    const Handle space(H5Aget_space(attribute), doing);
    if (H5Sget_simple_extent_npoints(space) != element_count<T>) {
        throw Error(fmt::format("the attribute {} has the wrong size", name));
    }
    T value{};
    check(H5Aread(attribute, element_type<T>(), &value), doing);
    return value;
}

template void write_attribute(hid_t, const std::string&, const double&);
template void write_attribute(hid_t, const std::string&, const std::int64_t&);
template void write_attribute(hid_t, const std::string&, const std::uint64_t&);
template void write_attribute(hid_t, const std::string&, const std::array<double, 3>&);
template double read_attribute(hid_t, const std::string&);
template std::int64_t read_attribute(hid_t, const std::string&);
template std::uint64_t read_attribute(hid_t, const std::string&);
template std::array<double, 3> read_attribute(hid_t, const std::string&);

void write_text_attribute(hid_t owner, const std::string& name, const std::string& text) {
    const Handle type = string_type(std::max<std::size_t>(text.size(), 1));
    const Handle attribute(
        H5Acreate2(owner, name.c_str(), type, make_space({}), H5P_DEFAULT, H5P_DEFAULT),
        "create the attribute " + name);
    check(H5Awrite(attribute, type, text.c_str()), "write the attribute " + name);
}

std::string read_text_attribute(hid_t owner, const std::string& name) {
    const std::string doing = "read the attribute " + name;
    const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT), doing);
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute), doing)) != 1) {
        throw Error(fmt::format("the attribute {} has the wrong size", name));
    }
    std::string text(H5Tget_size(Handle(H5Aget_type(attribute), doing)), '\0');
    check(H5Aread(attribute, string_type(text.size()), text.data()), doing);
    return text.substr(0, text.find('\0'));
}

void write_numbers(hid_t parent, const std::string& name, const std::vector<double>& numbers) {
    write_whole(parent, name, H5T_NATIVE_DOUBLE, {numbers.size()}, numbers.data());
}

void write_text(hid_t parent, const std::string& name, const std::string& text) {
    write_strings(parent, name, {text}, {});
}

void write_texts(hid_t parent, const std::string& name, const std::vector<std::string>& texts) {
    write_strings(parent, name, texts, {texts.size()});
}

std::vector<double> read_numbers(hid_t parent, const std::string& name) {
    return read_whole<double>(open_dataset(parent, name), name, H5T_NATIVE_DOUBLE);
}

std::vector<std::string> read_texts(hid_t parent, const std::string& name) {
    const Handle dataset = open_dataset(parent, name);
    const Handle stored(H5Dget_type(dataset), "read the type of " + name);
    const std::size_t length = H5Tget_size(stored);
    const std::vector<char> padded = read_whole<char>(dataset, name, string_type(length));
    std::vector<std::string> texts;
    for (std::size_t begin = 0; begin < padded.size(); begin += length) {
        const std::string_view text(&padded[begin], length);
        texts.emplace_back(text.substr(0, text.find_last_not_of('\0') + 1));
    }
    return texts;
}

void write_named_texts(hid_t parent, const std::string& name, const NamedTexts& texts) {
    std::vector<std::string> names, values;
    for (const auto& [key, value] : texts) {
        names.push_back(key);
        values.push_back(value);
    }
    const Handle group = make_group(parent, name);
    write_texts(group, "names", names);
    write_texts(group, "values", values);
}

NamedTexts read_named_texts(hid_t parent, const std::string& name) {
    const auto names = read_texts(parent, name + "/names"),
               values = read_texts(parent, name + "/values");
    if (names.size() != values.size())
        throw Error("its lists of names and values differ in length");
    NamedTexts texts;
    for (std::size_t i = 0; i < names.size(); ++i) texts.emplace_back(names[i], values[i]);
    return texts;
}

}  // namespace larmor::h5
