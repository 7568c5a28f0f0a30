#include "comm/batch.hpp"

#include <algorithm>

#include "comm/transport.hpp"

namespace larmor {
namespace {

// `start` is MPI_Isend or MPI_Irecv.
template <class Start, class Byte>
void start_parts(Start start, std::span<Byte> bytes, int peer, int tag, MPI_Comm comm,
                 std::vector<MPI_Request>& requests) {
    while (!bytes.empty()) {
        const std::size_t part = std::min<std::size_t>(bytes.size(), longest_mpi_message);
        check_mpi(start(bytes.data(), static_cast<int>(part), MPI_BYTE, peer, tag, comm,
                        &requests.emplace_back(MPI_REQUEST_NULL)),
                  "starting a message");
        bytes = bytes.subspan(part);
    }
}

}  // namespace

bool drop_finished(std::vector<MPI_Request>& requests) {
    for (; !requests.empty(); requests.pop_back()) {
        int finished = 0;
        check_mpi(MPI_Test(&requests.back(), &finished, MPI_STATUS_IGNORE), "MPI_Test");
        if (finished == 0) return false;
    }
    return true;
}

MessageBatch::~MessageBatch() {
    if (mpi_has_finalized()) return;
    for (auto* requests : {&receives_, &sends_}) {
        for (MPI_Request& request : *requests) {
            if (request == MPI_REQUEST_NULL) continue;
            if (requests == &receives_) MPI_Cancel(&request);
            MPI_Request_free(&request);
        }
    }
}

void MessageBatch::send(int peer, std::span<const std::byte> bytes) {
    start_parts(MPI_Isend, bytes, peer, tag_, comm_, sends_);
}

void MessageBatch::receive(int peer, std::span<std::byte> bytes) {
    start_parts(MPI_Irecv, bytes, peer, tag_, comm_, receives_);
}

bool MessageBatch::test() { return drop_finished(receives_) && drop_finished(sends_); }

void MessageBatch::wait() {
    for (auto* requests : {&receives_, &sends_}) {
        if (requests->empty()) continue;
        check_mpi(
            MPI_Waitall(static_cast<int>(requests->size()), requests->data(), MPI_STATUSES_IGNORE),
            "MPI_Waitall");
        requests->clear();
    }
}

}  // namespace larmor
