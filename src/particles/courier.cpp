#include "particles/courier.hpp"

#include <numeric>

namespace larmor {

double* GrowingBuffer::reserve(std::int64_t doubles, const ParticleSite& site) {
    if (memory_ && doubles <= doubles_) return get();
    site.stream.synchronize();
    memory_.reset();
    doubles_ = doubles + doubles / 2 + 1024;
    memory_ = site.device.allocate(8 * doubles_, kind_);
    return get();
}

Courier::Courier(const ParticleSite& site)
    : site_(site),
      starts_(site.device.allocate(4 * (std::int64_t{site.ranks.size()} + 1), Memory::host)) {}

std::int64_t Courier::address(const prelude::u32* starts, int item_doubles) {
    const int ranks = site_.ranks.size();
    site_.stream.copy(starts_.get(), reinterpret_cast<const std::byte*>(starts),
                      4 * (std::int64_t{ranks} + 1));
    site_.stream.synchronize();
    const auto* known = reinterpret_cast<const prelude::u32*>(starts_.get());
    item_doubles_ = item_doubles;
    counts_.sent.resize(ranks);
    for (int rank = 0; rank < ranks; ++rank)
        counts_.sent[rank] = std::int64_t{known[rank + 1] - known[rank]} * item_doubles;
    counts_.received = site_.ranks.alltoall(counts_.sent);
    leaving_ = known[ranks] - known[0];
    arriving_ = std::reduce(counts_.received.begin(), counts_.received.end()) / item_doubles;
    return known[0];
}

void Courier::prepare() {
    if (!site_.staged) return;
    outgoing_.reserve(leaving_ * item_doubles_, site_);
    incoming_.reserve(arriving_ * item_doubles_, site_);
}

void Courier::deliver(const double* sent, double* received) {
    const auto copy = [&](double* to, const double* from, std::int64_t doubles) {
        if (doubles > 0)
            site_.stream.copy(reinterpret_cast<std::byte*>(to),
                              reinterpret_cast<const std::byte*>(from), 8 * doubles);
    };
    const std::int64_t out = leaving_ * item_doubles_, in = arriving_ * item_doubles_;
    if (site_.staged) copy(outgoing_.get(), sent, out);
    site_.stream.synchronize();
    make_alltoallv_transpose(site_.ranks, counts_)
        ->run(std::span(site_.staged ? outgoing_.get() : sent, out),
              std::span(site_.staged ? incoming_.get() : received, in));
    if (site_.staged) copy(received, incoming_.get(), in);
}

}  // namespace larmor
