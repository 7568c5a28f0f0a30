#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "comm/methods.hpp"

namespace larmor {

// MPI counts are ints, so anything longer goes in parts.
inline constexpr std::int64_t longest_mpi_message = std::int64_t{1} << 30;

// One end of a message. The buffer outlives the transport.
struct Transfer {
    static constexpr int tag_limit = 32;

    int peer = 0;
    int tag = 0;  // below tag_limit, and unique for a sender and a receiver
    void* data = nullptr;
    std::int64_t bytes = 0;
    bool off_node = false;  // alike at both ends: the peers are not to share memory
};

// Moves the same messages round after round. In a round, every receive is reported once by poll()
// and every send is started once, in any order. Ranks may be in different rounds.
class HaloTransport {
public:
    virtual ~HaloTransport() = default;

    // The last round's receives must all have been reported, and their buffers read.
    virtual void start_receives() = 0;

    // The buffer is full, and stays untouched until sends_finished() or finish_sends() says so.
    virtual void start_send(int index) = 0;

    // Makes progress without blocking. Gives the receives that have arrived since the last call.
    virtual std::vector<int> poll() = 0;

    // Where a message arrives instead of its buffer, or null. It stays until start_receives().
    virtual std::byte* in_window(int /*receive*/) const { return nullptr; }

    // Whether some started send moves only when this object is called. Until none does, the caller
    // must not block on another rank.
    virtual bool holds_sends() const { return false; }

    // Whether every started send has left its buffer. The second waits until they have.
    virtual bool sends_finished() = 0;
    virtual void finish_sends() = 0;
};

// Persistent sends and receives. Transports that are in use at once on the same ranks need
// different channels, from 0 to at least 1023. Not collective.
std::unique_ptr<HaloTransport> make_point_to_point(const Communicator& ranks, int channel,
                                                   std::span<const Transfer> sends,
                                                   std::span<const Transfer> receives,
                                                   std::int64_t longest = longest_mpi_message);

// Any kind. `shared` and `rma` take host memory alone, and `shared` sends point-to-point between
// nodes. They are collective to make, and to destroy unless an exception is in flight. Making
// one may fail on a rank while others wait inside MPI, so it must not be done in `together`.
std::unique_ptr<HaloTransport> make_transport(const Communicator& ranks, TransportKind kind,
                                              int channel, std::span<const Transfer> sends,
                                              std::span<const Transfer> receives,
                                              std::int64_t longest = longest_mpi_message);

}  // namespace larmor
