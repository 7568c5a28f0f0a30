#include "comm/transpose.hpp"

#include <algorithm>
#include <utility>

#include "comm/batch.hpp"

namespace larmor {
namespace {

template <class Number>
std::vector<std::span<Number>> by_rank(std::span<Number> buffer,
                                       const std::vector<std::int64_t>& counts) {
    std::vector<std::span<Number>> messages;
    for (const std::int64_t count : counts) {
        messages.push_back(buffer.first(count));
        buffer = buffer.subspan(count);
    }
    return messages;
}

// The rank so many places further round a ring, at most one turn either way.
int rank_at_distance(const Communicator& ranks, std::int64_t distance) {
    return static_cast<int>((ranks.rank() + distance + ranks.size()) % ranks.size());
}

// Each round sends to the next k ranks up the ring, and receives from the next k down it. Places
// with nothing to send or receive don't count. Ranks may then end their rounds at different
// distances, which can't deadlock: both ends of the nearest unfinished message have started it.
class RingTranspose final : public Transpose {
public:
    RingTranspose(const Communicator& ranks, TransposeCounts counts, int radix)
        : ranks_(duplicate(native(ranks))), counts_(std::move(counts)), radix_(radix) {}

    void run(std::span<const double> sent, std::span<double> received) override {
        const auto out = by_rank(sent, counts_.sent);
        const auto in = by_rank(received, counts_.received);
        std::ranges::copy(out[ranks_.rank()], in[ranks_.rank()].begin());
        MessageBatch messages(ranks_);
        for (int distance = 1, started = 0; distance < ranks_.size(); ++distance) {
            const int to = rank_at_distance(ranks_, distance);
            const int from = rank_at_distance(ranks_, -distance);
            if (in[from].empty() && out[to].empty()) continue;
            messages.receive(from, std::as_writable_bytes(in[from]));
            messages.send(to, std::as_bytes(out[to]));
            if (++started % radix_ == 0) messages.wait();
        }
        messages.wait();
    }

private:
    Communicator ranks_;
    TransposeCounts counts_;
    int radix_;
};

// A block lies in the slot numbered by the distance from its source to its destination, and covers
// one base-k digit of that distance in each round. So there are few messages, of much data.
class BruckTranspose final : public Transpose {
public:
    // The sizes of the blocks that will pass through are learnt by sending them the same way.
    BruckTranspose(const Communicator& ranks, TransposeCounts counts, int radix)
        : ranks_(duplicate(native(ranks))), counts_(std::move(counts)), radix_(radix) {
        const int size = ranks_.size();
        Slots<std::int64_t> slots(size);
        for (int i = 0; i < size; ++i) slots[i] = {counts_.sent[rank_at_distance(ranks_, i)]};
        for (std::int64_t weight = 1; weight < size; weight *= radix_) {
            shift(slots, weight, std::vector<std::int64_t>(size, 1));
            std::vector<std::int64_t>& sizes = sizes_after_round_.emplace_back();
            for (const auto& slot : slots) sizes.push_back(slot.front());
        }
    }

    void run(std::span<const double> sent, std::span<double> received) override {
        const auto out = by_rank(sent, counts_.sent);
        const auto in = by_rank(received, counts_.received);
        Slots<double> slots(ranks_.size());
        for (int i = 0; i < ranks_.size(); ++i) {
            const std::span<const double> block = out[rank_at_distance(ranks_, i)];
            slots[i].assign(block.begin(), block.end());
        }
        std::int64_t weight = 1;
        for (const std::vector<std::int64_t>& sizes : sizes_after_round_) {
            shift(slots, weight, sizes);
            weight *= radix_;
        }
        for (int i = 0; i < ranks_.size(); ++i) {
            std::ranges::copy(slots[i], in[rank_at_distance(ranks_, -i)].begin());
        }
    }

private:
    template <class Number>
    using Slots = std::vector<std::vector<Number>>;

    template <class Number>
    void shift(Slots<Number>& slots, std::int64_t weight,
               const std::vector<std::int64_t>& new_sizes) const {
        const std::int64_t size = ranks_.size();
        const std::int64_t digits = std::min(radix_, (size - 1) / weight + 1);
        Slots<Number> out(digits), in(digits);
        for (std::int64_t i = 0; i < size; ++i) {
            const std::int64_t digit = i / weight % radix_;
            if (digit == 0) continue;
            out[digit].insert(out[digit].end(), slots[i].begin(), slots[i].end());
            in[digit].resize(in[digit].size() + new_sizes[i]);
        }
        MessageBatch messages(ranks_);
        for (std::int64_t digit = 1; digit < digits; ++digit) {
            messages.receive(rank_at_distance(ranks_, -digit * weight),
                             std::as_writable_bytes(std::span(in[digit])));
            messages.send(rank_at_distance(ranks_, digit * weight),
                          std::as_bytes(std::span(out[digit])));
        }
        messages.wait();
        std::vector<std::int64_t> taken(digits);
        for (std::int64_t i = 0; i < size; ++i) {
            const std::int64_t digit = i / weight % radix_;
            if (digit == 0) continue;
            const auto first = in[digit].begin() + taken[digit];
            slots[i].assign(first, first + new_sizes[i]);
            taken[digit] += new_sizes[i];
        }
    }

    Communicator ranks_;
    TransposeCounts counts_;
    std::int64_t radix_;
    Slots<std::int64_t> sizes_after_round_;
};

}  // namespace

std::unique_ptr<Transpose> make_transpose(const Communicator& ranks, TransposeCounts counts,
                                          Collective method) {
    switch (method.algorithm) {
        case Collective::Algorithm::ring:
            return std::make_unique<RingTranspose>(ranks, std::move(counts), method.radix);
        case Collective::Algorithm::bruck:
            return std::make_unique<BruckTranspose>(ranks, std::move(counts), method.radix);
        default: return make_alltoallv_transpose(ranks, std::move(counts));
    }
}

}  // namespace larmor
