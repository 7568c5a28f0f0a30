#include <gmock/gmock.h>

#include <limits>

#include "comm/allreduce.hpp"
#include "comm/fastest.hpp"

namespace larmor {
namespace {

using Algorithm = Collective::Algorithm;
using testing::ElementsAre;

// Of uneven lengths, some empty. Each number says where it belongs.
std::vector<double> block_between(int from, int to, int run) {
    std::vector<double> block(std::size_t{700} * ((3 * from + to + 1) % 4));
    for (int i = 0; double& value : block) value = ((i++ * 10 + from) * 10 + to) * 10 + run;
    return block;
}

TransposeCounts uneven_counts(const Communicator& ranks) {
    TransposeCounts counts;
    for (int peer = 0; peer < ranks.size(); ++peer) {
        counts.sent.push_back(std::ssize(block_between(ranks.rank(), peer, 0)));
        counts.received.push_back(std::ssize(block_between(peer, ranks.rank(), 0)));
    }
    return counts;
}

TEST(Collectives, EveryTransposeDeliversEveryBlock) {
    const Communicator ranks = Communicator::world();
    std::vector<Collective> methods{{Algorithm::alltoallv}, {Algorithm::ring, 1}};
    for (const int radix : {2, 3, 4, 1024}) {
        methods.insert(methods.end(), {{Algorithm::ring, radix}, {Algorithm::bruck, radix}});
    }
    for (const Collective& method : methods) {
        const auto transpose = make_transpose(ranks, uneven_counts(ranks), method);
        for (int run = 0; run < 2; ++run) {
            std::vector<double> sent, expected;
            for (int peer = 0; peer < ranks.size(); ++peer) {
                std::ranges::copy(block_between(ranks.rank(), peer, run), back_inserter(sent));
                std::ranges::copy(block_between(peer, ranks.rank(), run), back_inserter(expected));
            }
            std::vector<double> received(expected.size(), -1);
            transpose->run(sent, received);
            EXPECT_EQ(received, expected) << method.name();
        }
    }
}

TEST(Collectives, EveryReductionIsExactWhileAnotherIsUnderWay) {
    const Communicator ranks = Communicator::world();
    const std::int64_t rank = ranks.rank(), last = ranks.size() - 1;
    constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
    std::vector<Collective> methods{{Algorithm::allreduce}};
    for (const int radix : {2, 3, 4, 1024}) methods.push_back({Algorithm::recursive, radix});
    for (const Collective& method : methods) {
        SCOPED_TRACE(method.name());
        const auto allreduce = make_allreduce(ranks, method);
        const auto maxima = allreduce->start({rank, -rank, lowest}, Reduce::max);
        std::vector<std::int64_t> sums{std::int64_t{1} << rank, -1}, minima{rank, -rank};
        allreduce->run(sums, Reduce::sum);
        allreduce->run(minima, Reduce::min);
        if (rank % 2 == 0) {
            while (!maxima->test()) continue;
        }
        const auto found = maxima->wait();
        EXPECT_THAT(std::vector(found.begin(), found.end()), ElementsAre(last, 0, lowest));
        EXPECT_THAT(sums, ElementsAre((std::int64_t{2} << last) - 1, -ranks.size()));
        EXPECT_THAT(minima, ElementsAre(0, -last));
    }
}

TEST(Collectives, AutoChoosesAlikeOnAllRanksAndTimesOnlyIfAllowed) {
    const Communicator ranks = Communicator::world();
    const TransposeCounts counts = uneven_counts(ranks);
    for (const CollectiveChoice& choice :
         {choose_reduction(ranks, {}, true), choose_transpose(ranks, counts, {}, true)}) {
        EXPECT_NE(choice.method.algorithm, Algorithm::automatic);
        EXPECT_THAT(ranks.allgather(choice.method), testing::Each(choice.method));
        EXPECT_EQ(choice.summary.find("timed") != std::string::npos, ranks.size() > 1);
    }
    EXPECT_EQ(choose_reduction(ranks, {}, false).summary, "allreduce");
    EXPECT_EQ(choose_transpose(ranks, counts, {}, false).summary, "alltoallv");
    EXPECT_EQ(choose_transpose(ranks, counts, {Algorithm::ring, 3}, true).summary, "ring-3");
}

}  // namespace
}  // namespace larmor
