#pragma once

#include <span>

#include "acc/prelude/sheet_copy.hpp"
#include "spectral/block.hpp"
#include "spectral/prelude_kernel.hpp"

namespace larmor {

// One end of a copy. The first of its axes has the stride 1.
struct CopyEnd {
    void* start;
    Int3 strides;
    std::array<int, 3> order;
};

prelude::SheetCopy strided_copy(const CopyEnd& source, const CopyEnd& target, Int3 extent);

// Of the elements that two blocks have in common. There must be some.
prelude::SheetCopy overlap_copy(const double* from, const Block& source, double* to,
                                const Block& target);

void copy_on_host(prelude::CopiedElement element, const prelude::SheetCopy& copy, int threads = 1);

// Copies and transposes within device memory, many copies to a launch.
class SheetCopier {
public:
    static constexpr PreludeKernel kernel{"copy_sheets", "cuda_sheet_copy.hpp", "SheetCopies"};

    explicit SheetCopier(const Team& team);  // collective

    // The copies are independent of one another.
    void copy(prelude::CopiedElement element, std::span<const prelude::SheetCopy> copies) const;

private:
    void launch(prelude::CopiedElement element, std::span<const prelude::SheetCopy> copies) const;

    int threads_;
    Stream* stream_;
    std::shared_ptr<const Function> function_;
};

}  // namespace larmor
