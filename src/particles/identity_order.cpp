#include "particles/identity_order.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "comm/together.hpp"
#include "comm/transpose.hpp"
#include "grid/particle_array.hpp"

namespace larmor {
namespace {

std::vector<double> sent_to_their_shares(const std::vector<double>& rows, std::int64_t width,
                                         std::int64_t count, const Communicator& ranks) {
    std::vector<double> ends;
    for (int rank = 1; rank <= ranks.size(); ++rank)
        ends.push_back(static_cast<double>(first_of_share(count, rank, ranks.size())));
    const auto share_of = [&](std::size_t row) {
        return std::ranges::upper_bound(ends, rows[row]) - ends.begin();
    };

    // The share after the last is of those that aren't wanted.
    std::vector<std::int64_t> sizes(ranks.size() + 1), places(sizes.size());
    for (std::size_t row = 0; row < rows.size(); row += width) sizes[share_of(row)] += width;
    std::exclusive_scan(sizes.begin(), sizes.end(), places.begin(), std::int64_t{0});
    const std::int64_t wanted = places.back();
    std::vector<double> sent(rows.size());
    for (std::size_t row = 0; row < rows.size(); row += width) {
        std::int64_t& place = places[share_of(row)];
        std::copy_n(&rows[row], width, &sent[std::exchange(place, place + width)]);
    }
    sizes.pop_back();

    const TransposeCounts counts{sizes, ranks.alltoall(sizes)};
    std::vector<double> received(std::reduce(counts.received.begin(), counts.received.end()));
    make_alltoallv_transpose(ranks, counts)->run(std::span(sent).first(wanted), received);
    return received;
}

}  // namespace

std::vector<double> in_order_of_identity(std::vector<double> rows, int width, std::int64_t count,
                                         const Communicator& ranks) {
    rows = sent_to_their_shares(rows, width, count, ranks);
    return together(ranks, [&] {
        const std::int64_t first = first_of_share(count, ranks.rank(), ranks.size());
        const std::int64_t share = first_of_share(count, ranks.rank() + 1, ranks.size()) - first;
        std::vector<double> ordered(share * width);
        std::vector<int> times(share);
        for (std::size_t row = 0; row < rows.size(); row += width) {
            const std::int64_t place = static_cast<std::int64_t>(rows[row]) - first;
            ++times.at(place);
            std::copy_n(&rows[row], width, &ordered[place * width]);
        }
        const auto wrong = std::ranges::find_if(times, [](int seen) { return seen != 1; });
        if (wrong != times.end())
            throw std::logic_error(fmt::format("particle {} is there {} times",
                                               first + (wrong - times.begin()), *wrong));
        return ordered;
    });
}

}  // namespace larmor
