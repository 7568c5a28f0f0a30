#pragma once

#include <memory>

#include "device/cuda/context.hpp"
#include "device/device.hpp"

namespace larmor::cuda {

std::unique_ptr<Stream> make_stream(const Context& context, Priority priority);
std::unique_ptr<Event> make_event(const Context& context);

// For a library that queues work of its own. The stream is one of make_stream's.
StreamHandle handle_of(const Stream& stream);

}  // namespace larmor::cuda
