#include "sums/exact_sums.hpp"

#include <array>
#include <limits>
#include <utility>

#include "comm/together.hpp"

namespace larmor {
namespace {

using prelude::BinLimbs;
using prelude::u32;

std::int64_t room_for_sums(std::int64_t widest, std::int64_t total) {
    constexpr std::int64_t most_waiting_bins = 1 << 17;
    return std::max(widest, std::min(total, most_waiting_bins));
}

}  // namespace

template <class Terms>
ExactSums<Terms>::ExactSums(const Team& team, Size size)
    : team_(team),
      passes_(BinPasses<Terms>::kernel.load(team), team.threads),
      room_(room_for_sums(size.widest, size.total)),
      exponents_(together(team.ranks, [&] { return ResultArray<u32>(team, room_); })),
      limbs_(together(team.ranks, [&] { return ResultArray<BinLimbs>(team, room_); })) {}

template <class Terms>
MemoryUse ExactSums<Terms>::memory(Size size, bool on_gpu) {
    const std::int64_t room = room_for_sums(size.widest, size.total);
    MemoryUse use = ResultArray<u32>::memory(room, on_gpu);
    return use += ResultArray<BinLimbs>::memory(room, on_gpu);
}

template <class Terms>
void ExactSums<Terms>::add(std::span<const Terms> boxes, std::int64_t bins) {
    using Pass = prelude::BinnedSums<Terms>;
    if (bins > room_) throw std::logic_error("a sum has more bins than were set aside");
    while (!boxes.empty()) {
        if (used_ + bins > room_) collect();
        if (used_ == 0) {
            exponents_.zero(room_);
            limbs_.zero(room_);
        }
        const auto count =
            std::min<std::int64_t>({std::ssize(boxes), Pass::capacity, (room_ - used_) / bins});
        Pass pass{.bins = bins, .exponents = exponents_.device() + used_};
        std::copy_n(boxes.begin(), count, pass.terms);
        passes_.run(team_.gpu ? team_.gpu->stream : nullptr, pass, count);
        if (team_.ranks.size() > 1) agree_on_exponents(used_, count * bins);
        pass.sums = limbs_.device() + used_;
        passes_.run(team_.gpu ? team_.gpu->stream : nullptr, pass, count);

        used_ += count * bins;
        waiting_.insert(waiting_.end(), count, bins);
        boxes = boxes.subspan(count);
    }
}

template <class Terms>
std::vector<std::vector<double>> ExactSums<Terms>::take() {
    collect();
    return std::exchange(collected_, {});
}

template <class Terms>
void ExactSums<Terms>::agree_on_exponents(std::int64_t first, std::int64_t count) const {
    exponents_.download(first, count);
    team_.wait();
    u32* own = exponents_.host() + first;
    std::vector<std::int64_t> largest(own, own + count);
    team_.ranks.allreduce(largest, Reduce::max);
    std::ranges::copy(largest, own);
    exponents_.upload(first, count);
}

template <class Terms>
void ExactSums<Terms>::collect() {
    if (team_.ranks.size() == 1) exponents_.download(0, used_);
    limbs_.download(0, used_);
    team_.wait();
    std::vector<std::int64_t> limbs;
    for (const BinLimbs& bin : std::span(limbs_.host(), used_)) {
        limbs.insert(limbs.end(), std::begin(bin.limb), std::end(bin.limb));
    }
    team_.ranks.allreduce(limbs, Reduce::sum);

    for (std::int64_t bin = 0; const std::int64_t bins : waiting_) {
        for (double& sum : collected_.emplace_back(bins)) {
            BinLimbs total{};
            std::copy_n(&limbs[bin * prelude::limb_count], prelude::limb_count, total.limb);
            sum = prelude::value_of_bin(total, exponents_.host()[bin]);
            ++bin;
        }
    }
    waiting_.clear();
    used_ = 0;
}

template class ExactSums<prelude::CellTerms>;
template class ExactSums<prelude::ShellTerms>;
template class ExactSums<prelude::IncrementTerms>;

}  // namespace larmor
