#include <algorithm>
#include <stdexcept>
#include <utility>

#include "comm/native.hpp"
#include "comm/transport.hpp"

namespace larmor {
namespace {

// The persistent requests of one direction. A message is a run of them, one for each part. Parts
// share a tag, and match because MPI keeps them in the order in which they start.
class Requests {
public:
    Requests() = default;
    Requests(const Requests&) = delete;
    Requests& operator=(const Requests&) = delete;

    // Never waits, since this rank may be failing alone.
    ~Requests() {
        if (mpi_has_finalized()) return;
        for (MPI_Request& request : requests_) {
            if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
        }
    }

    // `create` is MPI_Send_init or MPI_Recv_init.
    template <class Create>
    void add(Create create, const Transfer& transfer, int channel, MPI_Comm comm,
             std::int64_t longest) {
        if (transfer.tag < 0 || transfer.tag >= Transfer::tag_limit) {
            throw std::logic_error("a halo message's tag is out of range");
        }
        const int message = static_cast<int>(messages_.size());
        messages_.push_back({.first = static_cast<int>(requests_.size())});
        for (std::int64_t at = 0; at == 0 || at < transfer.bytes; at += longest) {
            const int bytes = static_cast<int>(std::min(longest, transfer.bytes - at));
            message_of_.push_back(message);
            completed_.push_back(0);
            ++messages_.back().parts;
            check_mpi(create(static_cast<std::byte*>(transfer.data) + at, bytes, MPI_BYTE,
                             transfer.peer, channel * Transfer::tag_limit + transfer.tag, comm,
                             &requests_.emplace_back(MPI_REQUEST_NULL)),
                      "setting up a halo message");
        }
    }

    int size() const { return static_cast<int>(messages_.size()); }
    bool idle() const { return under_way_ == 0; }

    void start(int index) {
        Message& message = messages_.at(index);
        if (message.pending > 0) throw std::logic_error("a halo message was started twice");
        for (; message.pending < message.parts; ++message.pending) {
            check_mpi(MPI_Start(&requests_[message.first + message.pending]), "MPI_Start");
        }
        ++under_way_;
    }

    // The messages that have finished since the last call.
    std::vector<int> test() {
        std::vector<int> finished;
        if (idle()) return finished;
        int count = 0;
        check_mpi(MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count,
                               completed_.data(), MPI_STATUSES_IGNORE),
                  "a halo exchange");
        for (int i = 0; i < count; ++i) {
            const int message = message_of_[completed_[i]];
            if (--messages_[message].pending > 0) continue;
            finished.push_back(message);
            --under_way_;
        }
        return finished;
    }

    // Keeps a late message from landing in a buffer that has been freed.
    void cancel() noexcept {
        if (idle() || mpi_has_finalized()) return;
        for (MPI_Request& request : requests_) {
            int finished = 0;
            MPI_Test(&request, &finished, MPI_STATUS_IGNORE);
            if (finished == 0) MPI_Cancel(&request);
        }
    }

private:
    struct Message {
        int first = 0, parts = 0, pending = 0;
    };

    std::vector<Message> messages_;
    std::vector<MPI_Request> requests_;
    std::vector<int> message_of_, completed_;  // as long as requests_
    int under_way_ = 0;
};

class PointToPoint final : public HaloTransport {
public:
    PointToPoint(Communicator ranks, int channel, std::span<const Transfer> sends,
                 std::span<const Transfer> receives, std::int64_t longest)
        : ranks_(std::move(ranks)) {
        for (const Transfer& send : sends) {
            sends_.add(MPI_Send_init, send, channel, native(ranks_), longest);
        }
        for (const Transfer& receive : receives) {
            receives_.add(MPI_Recv_init, receive, channel, native(ranks_), longest);
        }
    }

    ~PointToPoint() override { receives_.cancel(); }

    void start_receives() override {
        for (int i = 0; i < receives_.size(); ++i) receives_.start(i);
    }

    void start_send(int index) override { sends_.start(index); }

    // Testing the sends keeps them moving after the last receive has arrived.
    std::vector<int> poll() override {
        sends_.test();
        return receives_.test();
    }

    bool sends_finished() override {
        sends_.test();
        return sends_.idle();
    }

    void finish_sends() override {
        while (!sends_.idle()) sends_.test();
    }

private:
    Communicator ranks_;
    Requests sends_, receives_;
};

}  // namespace

std::unique_ptr<HaloTransport> make_point_to_point(const Communicator& ranks, int channel,
                                                   std::span<const Transfer> sends,
                                                   std::span<const Transfer> receives,
                                                   std::int64_t longest) {
    return std::make_unique<PointToPoint>(ranks, channel, sends, receives, longest);
}

}  // namespace larmor
