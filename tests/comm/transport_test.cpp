#include "comm/transport.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace larmor {
namespace {

// Each rank sends one message up a ring and one down it.
class Ring {
public:
    Ring(const Communicator& ranks, int channel, int values, std::int64_t longest)
        : rank_(ranks.rank()),
          channel_(channel),
          values_(values),
          peers_{(rank_ + 1) % ranks.size(), (rank_ + ranks.size() - 1) % ranks.size()} {
        std::array<Transfer, 2> sends, receives;
        const std::int64_t bytes = values * std::int64_t{sizeof(int)};
        for (int way = 0; way < 2; ++way) {
            out_[way].resize(values);
            in_[way].resize(values);
            sends[way] = {peers_[way], way, out_[way].data(), bytes};
            receives[way] = {peers_[1 - way], way, in_[way].data(), bytes};
        }
        transport = make_point_to_point(ranks, channel, sends, receives, longest);
    }

    void send(int round) {
        transport->finish_sends();
        EXPECT_TRUE(transport->sends_finished());
        for (const int way : {rank_ % 2, 1 - rank_ % 2}) {
            std::ranges::copy(contents(rank_, way, round), out_[way].begin());
            transport->start_send(way);
        }
    }

    // Checks each message the moment that it is reported.
    void receive(int round) {
        std::vector<int> arrived;
        while (arrived.size() < 2) {
            for (const int way : transport->poll()) {
                EXPECT_EQ(in_[way], contents(peers_[1 - way], way, round));
                arrived.push_back(way);
            }
        }
        EXPECT_THAT(arrived, testing::UnorderedElementsAre(0, 1));
        EXPECT_THAT(transport->poll(), testing::IsEmpty());
    }

private:
    std::vector<int> contents(int sender, int way, int round) const {
        std::vector<int> values(values_);
        std::iota(values.begin(), values.end(), ((channel_ * 10 + round) * 10 + sender) * 2 + way);
        return values;
    }

    int rank_, channel_, values_;
    std::array<int, 2> peers_;
    std::array<std::vector<int>, 2> out_, in_;

public:
    std::unique_ptr<HaloTransport> transport;  // last, since it must die before its buffers
};

TEST(Transport, RepeatsMessagesOfAnyLengthWholeOrInParts) {
    const Communicator ranks = Communicator::world();
    for (const std::int64_t longest :
         {longest_mpi_message, std::int64_t{8000}, std::int64_t{9999}}) {
        for (const int values : {0, 1, 2000, 20'000}) {
            Ring ring(ranks, 0, values, longest);
            for (int round = 0; round < 3; ++round) {
                ring.transport->start_receives();
                ring.send(round);
                ring.receive(round);
            }
            ring.transport->finish_sends();
        }
    }
}

TEST(Transport, ChannelsDoNotMix) {
    const Communicator ranks = Communicator::world();
    Ring first(ranks, 0, 10, 16), second(ranks, 1023, 10, 16);
    first.transport->start_receives();
    second.transport->start_receives();
    second.send(0);
    second.receive(0);
    first.send(0);
    first.receive(0);
    first.transport->finish_sends();
    second.transport->finish_sends();
}

TEST(Transport, AbandonedReceivesTakeNoLaterMessage) {
    const Communicator ranks = Communicator::world();
    {
        const Ring abandoned(ranks, 0, 10, 16);
        abandoned.transport->start_receives();
        EXPECT_THAT([&] { abandoned.transport->start_receives(); },
                    testing::ThrowsMessage<std::logic_error>(testing::HasSubstr("started twice")));
    }
    ranks.barrier();
    Ring ring(ranks, 0, 10, 16);
    ring.transport->start_receives();
    ring.send(0);
    ring.receive(0);
    ring.transport->finish_sends();
}

}  // namespace
}  // namespace larmor
