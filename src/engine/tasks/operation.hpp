// What a task becomes on one rank: launches and copies on streams, and calls to MPI on the host.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/box.hpp"

namespace larmor {

class Resources;
class Stream;

// Part of something that operations share. Two accesses conflict if they overlap and one writes.
struct Access {
    enum class Kind {
        array,  // by slot
        // By channel, with messages along x.
        outgoing_on_device,
        outgoing_on_host,
        incoming_on_device,
        incoming_on_host,
        round,      // by channel. Receives follow the last round's sends, so kernels needn't
        strips,     // of a sliding channel, for all its fields
        bins,       // by group of means
        particles,  // by species
        // By kernel. Launches only add to the words, in any order, which counts as reading.
        words,
        result,         // of a reduction, by its node
        collectives,    // which all ranks must start in the same order
        earlier_lists,  // whose work may still be queued on the main stream
        this_list,
    };

    Kind kind;
    int index = 0;
    Box box{{}, Int3::all(1)};
    bool writes = false;

    Access writing() const { return {kind, index, box, true}; }
};

struct Operation {
    std::string name;    // for the timeline, which leaves out those without one
    std::string stream;  // empty for the host
    std::vector<Access> accesses;

    // One of these is set. The host is called until it gives true, and never blocks.
    std::function<void(Resources&, Stream&)> enqueue;
    std::function<bool(Resources&)> attempt;

    int launches = 0, other_calls = 0;  // to a GPU's driver

    // For the tuner, if it runs one of Program::kernels.
    struct Update {
        std::size_t task;
        int kernel;
        std::vector<Box> boxes;
    };
    std::optional<Update> update;

    // The earlier operations that it conflicts with, less those that others among them imply.
    std::vector<int> after;

    bool is_on_host() const { return stream.empty(); }
};

// Fills in Operation::after.
void derive_order(std::vector<Operation>& operations);

// Whether `later` must wait for an event of `earlier`, which it comes after.
inline bool needs_event(const Operation& earlier, const Operation& later) {
    return !earlier.is_on_host() && earlier.stream != later.stream;
}

}  // namespace larmor
