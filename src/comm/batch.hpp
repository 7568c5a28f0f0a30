#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "comm/native.hpp"

namespace larmor {

// Messages of any length that are under way together. Empty ones are skipped, at both ends.
class MessageBatch {
public:
    explicit MessageBatch(const Communicator& ranks, int tag = 0)
        : comm_(native(ranks)), tag_(tag) {}
    MessageBatch(const MessageBatch&) = delete;
    MessageBatch& operator=(const MessageBatch&) = delete;
    ~MessageBatch();  // never waits, since this rank may be failing alone

    void send(int peer, std::span<const std::byte> bytes);
    void receive(int peer, std::span<std::byte> bytes);

    // Once all have finished, the batch is empty again.
    bool test();
    void wait();

private:
    MPI_Comm comm_;
    int tag_;
    std::vector<MPI_Request> sends_, receives_;
};

// Drops finished requests, and says whether none is left.
bool drop_finished(std::vector<MPI_Request>& requests);

}  // namespace larmor
