#pragma once

#include <cstring>
#include <vector>

#include "device/device.hpp"

namespace larmor {

// A copy in the device's memory, for setting up. It waits for the stream.
template <class T>
Buffer uploaded(const std::vector<T>& values, Device& device, Stream& stream) {
    const auto bytes = static_cast<std::int64_t>(values.size() * sizeof(T));
    const Buffer staged = device.allocate(bytes, Memory::host);
    std::memcpy(staged.get(), values.data(), bytes);
    Buffer copy = device.allocate(bytes, Memory::device);
    stream.copy(copy.get(), staged.get(), bytes);
    stream.synchronize();
    return copy;
}

}  // namespace larmor
