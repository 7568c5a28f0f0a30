#include "sums/bin_passes.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include <utility>
#include "sums/rows.hpp"
#include "sums/sweep.hpp"

namespace larmor {
namespace {

using prelude::BinLimbs;
using prelude::u32;

u32 largest_exponent(double term) { return prelude::biased_exponent(term); }

void add_terms(BinLimbs& sum, double term, double scale) {
    prelude::add_to_limbs<prelude::bin_limb_bits>(sum.limb, term * scale);
}

using larmor::add_terms;
using larmor::largest_exponent;

template <class Real, class Visit>
void sweep_whole_rows(const prelude::CellTerms& terms, SweptRows rows, const Visit& visit) {
    for (std::int64_t number = rows.begin; number < rows.end; ++number) {
        const auto [cell, bin] = numbered_row(terms, number);
        visit(terms.first_bin + bin,
              std::span(static_cast<const Real*>(terms.cells) + cell, terms.extent[0]));
    }
}

// Calls visit(bin, values) with a whole row if that lies in one bin, and else with one term.
template <class Terms, class Visit>
void sweep_runs(const Terms& terms, SweptRows rows, const Visit& visit) {
    if constexpr (std::is_same_v<Terms, prelude::CellTerms>) {
        if (terms.bin_stride[0] == 0) {
            return terms.single ? sweep_whole_rows<float>(terms, rows, visit)
                                : sweep_whole_rows<double>(terms, rows, visit);
        }
    }
    sweep_on_host(terms, rows, [visit](prelude::Term term) { visit(term.bin, term.value); });
}

template <class Terms>
void find_exponents_on_host(const Terms& terms, std::span<u32> exponents, int threads) {
    const auto sweep = [&](SweptRows rows) {
        std::vector<u32> own(exponents.size());
        sweep_runs(terms, rows, [largest = own.data()](std::int64_t bin, const auto& values) {
            const u32 exponent = largest_exponent(values);
            if (exponent > largest[bin]) largest[bin] = exponent;
        });
        return own;
    };
    reduce_rows(terms, threads, sweep, [&](const std::vector<u32>& own) {
        for (std::size_t bin = 0; bin < own.size(); ++bin) {
            exponents[bin] = std::max(exponents[bin], own[bin]);
        }
    });
}

template <class Terms>
void find_sums_on_host(const Terms& terms, std::span<const u32> exponents, BinLimbs* sums,
                       int threads) {
    struct Bin {
        double scale;
        BinLimbs sum;
    };
    const auto sweep = [&](SweptRows rows) {
        std::vector<Bin> own(exponents.size());
        for (std::size_t bin = 0; bin < own.size(); ++bin) {
            own[bin].scale = prelude::bin_scale(exponents[bin]);
        }
        sweep_runs(terms, rows, [bins = own.data()](std::int64_t bin, const auto& values) {
            add_terms(bins[bin].sum, values, bins[bin].scale);
        });
        return own;
    };
    reduce_rows(terms, threads, sweep, [&](const std::vector<Bin>& own) {
        for (std::size_t bin = 0; bin < own.size(); ++bin) {
            for (int i = 0; i < prelude::limb_count; ++i) sums[bin].limb[i] += own[bin].sum.limb[i];
        }
    });
}

// The first pass waits for memory and the second for arithmetic, so this lets the two overlap.
template <class Real>
void prefetch_next_plane(std::span<const Real> row, std::int64_t plane) {
    for (std::size_t i = 0; i < row.size(); i += acc::cpu_line_bytes / sizeof(Real)) {
        __builtin_prefetch(row.data() + plane + i, 0, 2);
    }
}

void prefetch_next_plane(double /*term*/, std::int64_t /*plane*/) {}

// Where each plane has bins of its own, the second pass finds it still in the cache.
void sum_plane_by_plane(const prelude::CellTerms& terms, u32* exponents, BinLimbs* sums,
                        int threads) {
    parallel_ranges(threads, terms.extent[2], [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t plane = begin; plane < end; ++plane) {
            const SweptRows rows{plane * terms.extent[1], (plane + 1) * terms.extent[1]};
            sweep_runs(terms, rows, [=](std::int64_t bin, const auto& values) {
                exponents[bin] = std::max(exponents[bin], largest_exponent(values));
            });
            sweep_runs(terms, rows, [=](std::int64_t bin, const auto& values) {
                prefetch_next_plane(values, terms.cell_stride[2]);
                add_terms(sums[bin], values, prelude::bin_scale(exponents[bin]));
            });
        }
    });
}

}  // namespace

template <class Terms>
void BinPasses<Terms>::run(Stream* stream, const prelude::BinnedSums<Terms>& pass,
                           std::int64_t boxes) const {
    if (function_) {
        const std::int64_t bin_bytes = pass.sums == nullptr ? sizeof(u32) : sizeof(BinLimbs);
        const std::int64_t shared_bins = pass.bins <= prelude::most_shared_sums ? pass.bins : 0;
        stream->launch(*function_, sweep_shape(pass.terms[0], boxes, shared_bins * bin_bytes),
                       std::as_bytes(std::span(&pass, 1)));
        return;
    }
    for (std::int64_t box = 0; box < boxes; ++box) {
        const std::span exponents(pass.exponents + box * pass.bins, pass.bins);
        if (pass.sums == nullptr) {
            find_exponents_on_host(pass.terms[box], exponents, threads_);
        } else {
            find_sums_on_host(pass.terms[box], exponents, pass.sums + box * pass.bins, threads_);
        }
    }
}

template <class Terms>
void BinPasses<Terms>::run_both(Stream* stream, prelude::BinnedSums<Terms> pass,
                                std::int64_t boxes) const {
    if constexpr (std::is_same_v<Terms, prelude::CellTerms>) {
        if (!function_ && pass.terms[0].bin_stride[2] != 0) {
            for (std::int64_t box = 0; box < boxes; ++box) {
                sum_plane_by_plane(pass.terms[box], pass.exponents + box * pass.bins,
                                   pass.sums + box * pass.bins, threads_);
            }
            return;
        }
    }
    BinLimbs* const sums = std::exchange(pass.sums, nullptr);
    run(stream, pass, boxes);
    pass.sums = sums;
    run(stream, pass, boxes);
}

template class BinPasses<prelude::CellTerms>;
template class BinPasses<prelude::ShellTerms>;
template class BinPasses<prelude::IncrementTerms>;

}  // namespace larmor
