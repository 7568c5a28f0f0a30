#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/geometry.hpp"
#include "io/named_texts.hpp"
#include "io/retry.hpp"

// The few things that we need of HDF5, with its failures as exceptions.
namespace larmor::h5 {

// Says what was being done and HDF5's innermost reason, but not in which file.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Throws ReadFailure if a call to the system failed, and otherwise Error.
[[noreturn]] void fail(const std::string& doing);

template <class Status>
Status check(Status status, const std::string& doing) {
    if (status < 0) fail(doing);
    return status;
}

// Owns an identifier of any kind.
class Handle {
public:
    Handle(hid_t id, const std::string& doing) : id_(check(id, doing)) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
    ~Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }

    operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)
    hid_t release() { return std::exchange(id_, -1); }

private:
    hid_t id_;
};

// Keeps HDF5 from printing its error stack. A host program gets its own setting back, unless
// something failed.
class Quiet {
public:
    Quiet();
    Quiet(const Quiet&) = delete;
    Quiet& operator=(const Quiet&) = delete;
    ~Quiet();

private:
    H5E_auto2_t printer_ = nullptr;
    void* printer_data_ = nullptr;
};

// Takes no lock and minds none. Throws InputError if the file is missing or may not be read.
class ReadOnlyFile {
public:
    explicit ReadOnlyFile(const std::filesystem::path& path);
    operator hid_t() const { return file_; }  // NOLINT(google-explicit-constructor)

private:
    Quiet quiet_;
    Handle file_;
};

// Gives `read` the open file, and may repeat it. HDF5 hides some failed reads behind another
// complaint, so an Error counts only the second time.
template <class Read>
auto read_file(const std::filesystem::path& path, const Read& read) {
    const auto attempt = [&] {
        return with_retries(path, [&] { return read(ReadOnlyFile(path)); });
    };
    try {
        return attempt();
    } catch (const Error&) {
        return attempt();
    }
}

using Shape = std::vector<hsize_t>;  // slowest first; empty for a scalar

hid_t native_type(Precision precision);
Handle properties(hid_t kind);
Handle make_space(const Shape& shape);
Handle make_group(hid_t parent, const std::string& name);

// Contiguous, with its place in the file fixed at once but nothing written there.
Handle make_dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape);

bool has_member(hid_t parent, const std::string& name);
bool has_attribute(hid_t owner, const std::string& name);
std::vector<std::string> member_names(hid_t parent, const std::string& group);  // sorted
Handle open_dataset(hid_t parent, const std::string& name);
Shape shape_of(hid_t dataset);

// For double, std::int64_t, std::uint64_t and std::array<double, 3>.
template <class T>
void write_attribute(hid_t owner, const std::string& name, const T& value);
template <class T>
T read_attribute(hid_t owner, const std::string& name);
void write_text_attribute(hid_t owner, const std::string& name, const std::string& text);
std::string read_text_attribute(hid_t owner, const std::string& name);

// Small datasets. Strings have a fixed length, since no checksum guards HDF5's heap of others.
void write_numbers(hid_t parent, const std::string& name, const std::vector<double>& numbers);
void write_text(hid_t parent, const std::string& name, const std::string& text);
void write_texts(hid_t parent, const std::string& name, const std::vector<std::string>& texts);
std::vector<double> read_numbers(hid_t parent, const std::string& name);
std::vector<std::string> read_texts(hid_t parent, const std::string& name);

// A group with the datasets `names` and `values`.
void write_named_texts(hid_t parent, const std::string& name, const NamedTexts& texts);
NamedTexts read_named_texts(hid_t parent, const std::string& name);

}  // namespace larmor::h5
