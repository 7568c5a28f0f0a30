#include "io/state/pieces.hpp"

#include <cstring>

namespace larmor {
namespace {

template <class From, class To>
void convert_values(std::span<const std::byte> from, std::vector<std::byte>& to) {
    const std::size_t count = from.size() / sizeof(From);
    to.resize(count * sizeof(To));
    std::byte* const out = to.data();
    for (std::size_t i = 0; i < count; ++i) {
        From value;
        std::memcpy(&value, &from[i * sizeof(From)], sizeof(From));
        const auto converted = static_cast<To>(value);
        std::memcpy(out + i * sizeof(To), &converted, sizeof(To));
    }
}

}  // namespace

std::vector<Box> pieces_of(const Box& box, std::int64_t most_cells) {
    std::vector<Box> pieces;
    if (box.empty()) return pieces;
    const Int3 extent = box.extent();
    const Int3 step = max_each(
        {most_cells, most_cells / extent.x, most_cells / (extent.x * extent.y)}, Int3::all(1));
    for (Int3 at = box.begin; at.z < box.end.z; at.z += step.z) {
        for (at.y = box.begin.y; at.y < box.end.y; at.y += step.y) {
            for (at.x = box.begin.x; at.x < box.end.x; at.x += step.x) {
                pieces.push_back({at, min_each(at + step, box.end)});
            }
        }
    }
    return pieces;
}

std::vector<Stretch> stretches_of(const Piece& piece, const Geometry& grid) {
    const Int3 extent = piece.box.extent();
    const std::int64_t length = extent.x != grid.cells.x   ? extent.x
                                : extent.y != grid.cells.y ? extent.x * extent.y
                                                           : extent.product();
    const std::int64_t size = bytes_of(grid.precision);
    std::vector<Stretch> stretches;
    for (const Box& part : pieces_of(piece.box, length)) {
        stretches.push_back(
            {index_in({{}, grid.cells}, part.begin),
             piece.values.subspan(index_in(piece.box, part.begin) * size, length * size)});
    }
    return stretches;
}

std::span<const std::byte> in_precision(std::span<const std::byte> values, Precision from,
                                        Precision to, std::vector<std::byte>& scratch) {
    if (from == to) return values;
    if (to == Precision::float32) {
        convert_values<double, float>(values, scratch);
    } else {
        convert_values<float, double>(values, scratch);
    }
    return scratch;
}

}  // namespace larmor
