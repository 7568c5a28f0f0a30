#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "device/open.hpp"
#include "support/fails_with.hpp"

namespace larmor {

// What every kernel of these tests takes.
struct TestArguments {
    std::byte* out = nullptr;
    const std::byte* in = nullptr;
    double value = 0;
    long long mode = 0;
};

constexpr const char* test_arguments_source =
    "struct Arguments { double* out; const double* in; double value; long long mode; };\n";

// A device with one stream, and arrays of doubles on it.
class Rig {
public:
    explicit Rig(DeviceKind kind, int threads = 2)
        : device_(open_device({.kind = kind, .threads = threads, .local = {}}).device),
          stream_(device_->create_stream(Priority::normal)) {}

    Device& device() { return *device_; }
    Stream& stream() { return *stream_; }

    // A source is compiled once for all tests.
    std::unique_ptr<Function> load(const std::string& source, const std::string& name) {
        static std::map<std::string, std::string> binaries;
        std::string& binary = binaries[device_->compiler_identity() + source];
        if (binary.empty()) binary = device_->compile(test_arguments_source + source);
        return device_->load(binary, name);
    }

    void launch(const Function& function, const acc::LaunchShape& shape,
                const TestArguments& arguments) {
        stream_->launch(function, shape, std::as_bytes(std::span(&arguments, 1)));
    }

    Buffer array(std::int64_t count) { return device_->allocate(8 * count, Memory::device); }

    Buffer upload(const std::vector<double>& values) {
        const Buffer staged = device_->allocate(8 * std::ssize(values), Memory::host);
        std::memcpy(staged.get(), values.data(), 8 * values.size());
        Buffer buffer = array(std::ssize(values));
        stream_->copy(buffer.get(), staged.get(), 8 * std::ssize(values));
        stream_->synchronize();
        return buffer;
    }

    std::vector<double> download(const Buffer& buffer, std::int64_t count) {
        const Buffer staged = device_->allocate(8 * count, Memory::host);
        stream_->copy(staged.get(), buffer.get(), 8 * count);
        stream_->synchronize();
        const auto* values = reinterpret_cast<const double*>(staged.get());
        return {values, values + count};
    }

private:
    std::unique_ptr<Device> device_;
    std::unique_ptr<Stream> stream_;
};

// start, start + step, ...
inline std::vector<double> ramp(std::int64_t count, double start = 0, double step = 1) {
    std::vector<double> values(count);
    for (std::int64_t i = 0; i < count; ++i) values[i] = start + step * static_cast<double>(i);
    return values;
}

}  // namespace larmor
