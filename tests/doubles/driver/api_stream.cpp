// The driver's functions for streams and events.

#include "doubles/driver/exports.hpp"

namespace larmor::cuda {

struct OpaqueEvent {
    doubles::Mark mark;
    std::uint64_t refusals = 0;  // queries still to be answered "not ready"
};

extern "C" {

Result cuCtxGetStreamPriorityRange(int* least, int* greatest) {
    return context_call([=](Machine&) {
        *least = 0;
        *greatest = -5;
    });
}

// A priority is a hint and orders nothing.
Result cuStreamCreateWithPriority(StreamHandle* stream, unsigned /*flags*/, int /*priority*/) {
    return context_call(
        [=](Machine& machine) { *stream = new OpaqueStream{machine.queue.create_lane()}; });
}

Result cuStreamDestroy_v2(StreamHandle stream) {
    return context_call([=](Machine&) { delete stream; });
}

Result cuStreamSynchronize(StreamHandle stream) {
    return context_call(
        [=](Machine& machine) { machine.finish(doubles::WorkQueue::end_of(stream->lane)); });
}

// It waits for the record that is the latest now, whatever is recorded later.
Result cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned /*flags*/) {
    return context_call(
        [=](Machine& machine) { machine.queue.submit(*stream->lane, {.awaited = event->mark}); });
}

Result cuEventCreate(EventHandle* event, unsigned /*flags*/) {
    return context_call([=](Machine&) { *event = new OpaqueEvent; });
}

Result cuEventDestroy_v2(EventHandle event) {
    return context_call([=](Machine&) { delete event; });
}

Result cuEventRecord(EventHandle event, StreamHandle stream) {
    return context_call([=](Machine& machine) {
        *event = {doubles::WorkQueue::end_of(stream->lane), machine.random() % 4};
    });
}

Result cuEventQuery(EventHandle event) {
    bool refused = false;
    const Result result = context_call([&](Machine& machine) {
        refused = !event->mark.reached() && event->refusals > 0;
        if (refused) {
            --event->refusals;
        } else {
            machine.finish(event->mark);
        }
    });
    return refused ? static_cast<Result>(Code::not_ready) : result;
}

Result cuEventSynchronize(EventHandle event) {
    return context_call([=](Machine& machine) { machine.finish(event->mark); });
}
}

}  // namespace larmor::cuda
