#pragma once

#include <memory>
#include <type_traits>

#include "acc/prelude/binned_sums.hpp"
#include "spectral/prelude_kernel.hpp"

namespace larmor {

// Runs the two passes of acc/prelude/binned_sums.hpp on one rank.
template <class Terms>
class BinPasses {
public:
    static constexpr PreludeKernel kernel =
        std::is_same_v<Terms, prelude::CellTerms>
            ? PreludeKernel{"sum_cells", "cuda_binned_sums.hpp", "BinnedSums<CellTerms>"}
        : std::is_same_v<Terms, prelude::IncrementTerms>
            ? PreludeKernel{"sum_increments", "cuda_binned_sums.hpp", "BinnedSums<IncrementTerms>"}
            : PreludeKernel{"sum_shells", "cuda_binned_sums.hpp", "BinnedSums<ShellTerms>"};

    // Without the loaded kernel, the host's threads do the work at once.
    BinPasses(std::shared_ptr<const Function> function, int threads)
        : function_(std::move(function)), threads_(threads) {}

    // A GPU needs the stream.
    void run(Stream* stream, const prelude::BinnedSums<Terms>& pass, std::int64_t boxes) const;
    // Given the second pass, where no other rank has terms of these bins.
    void run_both(Stream* stream, prelude::BinnedSums<Terms> pass, std::int64_t boxes) const;

private:
    std::shared_ptr<const Function> function_;
    int threads_;
};

}  // namespace larmor
