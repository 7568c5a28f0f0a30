#include "spectral/sheet_copier.hpp"

#include <algorithm>

#include "base/threads.hpp"

namespace larmor {
namespace {

using prelude::CopiedElement;
using prelude::SheetCopies;
using prelude::SheetCopy;

// Where the order of the axes changes, a strip this wide uses whole cache lines on both sides.
constexpr std::int64_t strip_rows = 8;
constexpr std::int64_t least_shared_elements = 1 << 14;

template <class From, class To>
void copy_strip(const SheetCopy& copy, std::int64_t sheet, std::int64_t first) {
    const From* from = static_cast<const From*>(copy.from) + sheet * copy.from_sheet;
    To* to = static_cast<To*>(copy.to) + sheet * copy.to_sheet;
    const std::int64_t last = std::min<std::int64_t>(copy.rows, first + strip_rows);
    if (!copy.transposes) {
        for (std::int64_t row = first; row < last; ++row) {
            std::copy_n(from + row * copy.from_row, copy.columns, to + row * copy.to_row);
        }
        return;
    }
    for (std::int64_t column = 0; column < copy.columns; ++column) {
        for (std::int64_t row = first; row < last; ++row) {
            to[column * copy.to_row + row] = static_cast<To>(from[row * copy.from_row + column]);
        }
    }
}

}  // namespace

void copy_on_host(CopiedElement element, const SheetCopy& copy, int threads) {
    using Complex = prelude::ComplexNumber;
    const auto strip = element == CopiedElement::complex    ? copy_strip<Complex, Complex>
                       : element == CopiedElement::real     ? copy_strip<double, double>
                       : element == CopiedElement::narrowed ? copy_strip<double, float>
                                                            : copy_strip<float, double>;
    const std::int64_t elements = std::int64_t{copy.columns} * copy.rows * copy.sheets;
    const std::int64_t strips = divide_up(copy.rows, strip_rows);
    parallel_ranges(elements < least_shared_elements ? 1 : threads, copy.sheets * strips,
                    [&](std::int64_t begin, std::int64_t end) {
                        for (std::int64_t i = begin; i < end; ++i) {
                            strip(copy, i / strips, i % strips * strip_rows);
                        }
                    });
}

SheetCopy strided_copy(const CopyEnd& source, const CopyEnd& target, Int3 extent) {
    const int along = source.order[0];
    const bool transposes = target.order[0] != along;
    const int across = target.order[transposes ? 0 : 1];
    const int outer = 3 - along - across;
    return {.from = source.start,
            .to = target.start,
            .from_row = source.strides[across],
            .from_sheet = source.strides[outer],
            .to_row = target.strides[transposes ? along : across],
            .to_sheet = target.strides[outer],
            .columns = static_cast<int>(extent[along]),
            .rows = static_cast<int>(extent[across]),
            .sheets = static_cast<int>(extent[outer]),
            .transposes = transposes};
}

SheetCopy overlap_copy(const double* from, const Block& source, double* to, const Block& target) {
    const Box part = intersection(source.box, target.box);
    const auto end_in = [&](double* start, const Block& block) {
        const std::int64_t before = dot(part.begin - block.box.begin, block.strides());
        return CopyEnd{start + block.width * before, block.strides(), block.order};
    };
    return strided_copy(end_in(const_cast<double*>(from), source), end_in(to, target),
                        part.extent());
}

SheetCopier::SheetCopier(const Team& team)
    : threads_(team.threads),
      stream_(team.gpu ? team.gpu->stream : nullptr),
      function_(kernel.load(team)) {}

void SheetCopier::copy(CopiedElement element, std::span<const SheetCopy> copies) const {
    if (!function_) {
        for (const SheetCopy& one : copies) copy_on_host(element, one, threads_);
        return;
    }
    while (!copies.empty()) {
        const std::size_t count = std::min<std::size_t>(copies.size(), SheetCopies::capacity);
        launch(element, copies.first(count));
        copies = copies.subspan(count);
    }
}

void SheetCopier::launch(CopiedElement element, std::span<const SheetCopy> copies) const {
    constexpr std::int64_t tile = SheetCopies::tile, most_blocks = 1 << 16;
    static_assert(PreludeKernel::threads == Int3{tile, SheetCopies::warps, 1});
    SheetCopies arguments{.element = element};
    std::ranges::copy(copies, arguments.copy);
    acc::LaunchShape shape{.blocks = {1, std::ssize(copies), 1}, .threads = PreludeKernel::threads};
    for (const SheetCopy& one : copies) {
        const std::int64_t tiles =
            divide_up(one.columns, tile) * divide_up(one.rows, tile) * one.sheets;
        shape.blocks.x = std::clamp(tiles, shape.blocks.x, most_blocks);
        if (one.transposes) {
            shape.shared_bytes = tile * (tile + 1) * (element == CopiedElement::complex ? 16 : 8);
        }
    }
    stream_->launch(*function_, shape, std::as_bytes(std::span(&arguments, 1)));
}

}  // namespace larmor
