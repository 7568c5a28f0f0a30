#include "comm/transport.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <thread>

namespace larmor {
namespace {

// Each rank sends one message up a ring and one down it. Ranks pretend to share nodes in pairs.
class Ring {
public:
    Ring(const Communicator& ranks, int channel, int values, std::int64_t longest,
         TransportKind kind = TransportKind::p2p)
        : rank_(ranks.rank()),
          channel_(channel),
          values_(values),
          peers_{(rank_ + 1) % ranks.size(), (rank_ + ranks.size() - 1) % ranks.size()} {
        std::array<Transfer, 2> sends, receives;
        const std::int64_t bytes = values * std::int64_t{sizeof(int)};
        for (int way = 0; way < 2; ++way) {
            out_[way].resize(values);
            in_[way].resize(values);
            sends[way] = {peers_[way], way, out_[way].data(), bytes, peers_[way] / 2 != rank_ / 2};
            receives[way] = {peers_[1 - way], way, in_[way].data(), bytes,
                             peers_[1 - way] / 2 != rank_ / 2};
        }
        transport = make_transport(ranks, kind, channel, sends, receives, longest);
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
                if (const std::byte* window = transport->in_window(way)) {
                    std::copy_n(reinterpret_cast<const int*>(window), values_, in_[way].begin());
                }
                EXPECT_EQ(in_[way], contents(peers_[1 - way], way, round));
                arrived.push_back(way);
            }
        }
        EXPECT_THAT(arrived, testing::UnorderedElementsAre(0, 1));
        EXPECT_THAT(transport->poll(), testing::IsEmpty());
        while (transport->holds_sends()) transport->poll();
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

class AnyTransport : public testing::TestWithParam<TransportKind> {};

INSTANTIATE_TEST_SUITE_P(Kinds, AnyTransport,
                         testing::Values(TransportKind::p2p, TransportKind::shared,
                                         TransportKind::rma),
                         [](const auto& info) { return transport_name(info.param); });

TEST_P(AnyTransport, RepeatsMessagesOfAnyLengthWholeOrInParts) {
    const Communicator ranks = Communicator::world();
    for (const std::int64_t longest :
         {longest_mpi_message, std::int64_t{8000}, std::int64_t{9999}}) {
        for (const int values : {0, 1, 2000, 20'000}) {
            Ring ring(ranks, 0, values, longest, GetParam());
            for (int round = 0; round < 3; ++round) {
                ring.transport->start_receives();
                ring.send(round);
                ring.receive(round);
            }
            ring.transport->finish_sends();
        }
    }
}

TEST_P(AnyTransport, ChannelsDoNotMix) {
    const Communicator ranks = Communicator::world();
    Ring first(ranks, 0, 10, 16, GetParam()), second(ranks, 1023, 10, 16, GetParam());
    first.transport->start_receives();
    second.transport->start_receives();
    second.send(0);
    second.receive(0);
    first.send(0);
    first.receive(0);
    first.transport->finish_sends();
    second.transport->finish_sends();
}

// The sender gets no message back, so nothing but the transport holds it up.
TEST_P(AnyTransport, ASenderThatRunsAheadOverwritesNothing) {
    const Communicator ranks = Communicator::world();
    if (ranks.size() == 1) GTEST_SKIP();
    int value = 0;
    std::vector<Transfer> sends, receives;
    if (ranks.rank() == 0) sends.push_back({1, 0, &value, sizeof value});
    if (ranks.rank() == 1) receives.push_back({0, 0, &value, sizeof value});
    const auto transport = make_transport(ranks, GetParam(), 0, sends, receives);
    for (int round = 1; round <= 5; ++round) {
        transport->start_receives();
        if (ranks.rank() == 0) {
            value = round;
            transport->start_send(0);
            transport->finish_sends();
        } else if (ranks.rank() == 1) {
            while (transport->poll().empty()) continue;
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            const auto* window = reinterpret_cast<const int*>(transport->in_window(0));
            EXPECT_EQ(window != nullptr ? *window : value, round);
        }
    }
}

TEST_P(AnyTransport, SharesMemoryOnlyWithinANode) {
    const Communicator ranks = Communicator::world();
    const Ring ring(ranks, 0, 1, 16, GetParam());
    const bool same_node = (ranks.rank() + 1) % ranks.size() / 2 == ranks.rank() / 2;
    EXPECT_EQ(
        ring.transport->in_window(1) != nullptr,
        GetParam() == TransportKind::rma || (GetParam() == TransportKind::shared && same_node));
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
