#include "comm/allreduce.hpp"

#include <algorithm>
#include <utility>

#include "comm/batch.hpp"

namespace larmor {
namespace {

class LibraryAllreduce final : public Allreduce {
public:
    explicit LibraryAllreduce(Communicator ranks) : ranks_(std::move(ranks)) {}

    std::unique_ptr<Pending> start(std::vector<std::int64_t> values, Reduce how) override {
        return std::make_unique<Request>(ranks_.start_allreduce(std::move(values), how));
    }

    void run(std::span<std::int64_t> values, Reduce how) override { ranks_.allreduce(values, how); }

private:
    struct Request final : Pending {
        explicit Request(PendingReduction started) : reduction(std::move(started)) {}
        bool test() override { return reduction.test(); }
        std::span<const std::int64_t> wait() override { return reduction.wait(); }

        PendingReduction reduction;
    };

    Communicator ranks_;
};

struct ReductionRound {
    std::vector<int> to, from;
    bool is_result = false;  // what comes replaces the values, instead of joining them
};

// The first k^m ranks swap values in m rounds, each among the k that differ in one digit. The other
// ranks hand theirs to one of those beforehand, and are given the result afterwards.
std::vector<ReductionRound> recursive_rounds(int rank, int size, int radix) {
    const int k = std::clamp(size, 2, std::max(radix, 2));
    int core = 1;
    while (core <= size / k) core *= k;
    if (rank >= core) return {{{rank % core}, {rank % core}, true}};

    std::vector<int> extras;
    for (int extra = rank + core; extra < size; extra += core) extras.push_back(extra);
    std::vector<ReductionRound> rounds{{{}, extras}};
    for (int weight = 1; weight < core; weight *= k) {
        const int digit = rank / weight % k;
        std::vector<int> group;
        for (int step = 1; step < k; ++step) {
            group.push_back(rank + ((digit + step) % k - digit) * weight);
        }
        rounds.push_back({group, group});
    }
    rounds.push_back({extras, {}});
    return rounds;
}

// Partial sums may wrap, and the total is right all the same.
std::int64_t combined(std::int64_t a, std::int64_t b, Reduce how) {
    if (how != Reduce::sum) return how == Reduce::min ? std::min(a, b) : std::max(a, b);
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

class RecursiveReduction final : public Allreduce::Pending {
public:
    RecursiveReduction(const Communicator& ranks, int tag, std::span<const ReductionRound> rounds,
                       std::vector<std::int64_t> values, Reduce how)
        : rounds_(rounds), how_(how), values_(std::move(values)), messages_(ranks, tag) {
        start_round();
    }

    bool test() override {
        while (!rounds_.empty() && messages_.test()) finish_round();
        return rounds_.empty();
    }

    std::span<const std::int64_t> wait() override {
        while (!rounds_.empty()) {
            messages_.wait();
            finish_round();
        }
        return values_;
    }

private:
    void start_round() {
        const ReductionRound& round = rounds_.front();
        const std::size_t count = values_.size();
        incoming_.resize(round.from.size() * count);
        for (std::size_t i = 0; i < round.from.size(); ++i) {
            messages_.receive(round.from[i], std::as_writable_bytes(
                                                 std::span(incoming_).subspan(i * count, count)));
        }
        for (const int peer : round.to) messages_.send(peer, std::as_bytes(std::span(values_)));
    }

    void finish_round() {
        for (std::size_t i = 0; i < incoming_.size(); ++i) {
            std::int64_t& value = values_[i % values_.size()];
            value = rounds_.front().is_result ? incoming_[i] : combined(value, incoming_[i], how_);
        }
        rounds_ = rounds_.subspan(1);
        if (!rounds_.empty()) start_round();
    }

    std::span<const ReductionRound> rounds_;  // those still to finish
    Reduce how_;
    std::vector<std::int64_t> values_, incoming_;
    MessageBatch messages_;
};

class RecursiveAllreduce final : public Allreduce {
public:
    RecursiveAllreduce(const Communicator& ranks, int radix)
        : ranks_(duplicate(native(ranks))),
          rounds_(recursive_rounds(ranks.rank(), ranks.size(), radix)) {}

    std::unique_ptr<Pending> start(std::vector<std::int64_t> values, Reduce how) override {
        constexpr int tags = 32768;  // the fewest that MPI may offer
        tag_ = (tag_ + 1) % tags;
        return std::make_unique<RecursiveReduction>(ranks_, tag_, rounds_, std::move(values), how);
    }

    void run(std::span<std::int64_t> values, Reduce how) override {
        const auto pending = start({values.begin(), values.end()}, how);
        std::ranges::copy(pending->wait(), values.begin());
    }

private:
    Communicator ranks_;
    std::vector<ReductionRound> rounds_;
    int tag_ = 0;
};

}  // namespace

std::unique_ptr<Allreduce> make_allreduce(const Communicator& ranks, Collective method) {
    if (method.algorithm == Collective::Algorithm::recursive) {
        return std::make_unique<RecursiveAllreduce>(ranks, method.radix);
    }
    return std::make_unique<LibraryAllreduce>(ranks);
}

}  // namespace larmor
