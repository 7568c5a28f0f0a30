#include "grid/morton.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "footprints.hpp"

namespace larmor {
namespace {

std::int64_t interleaved(Int3 position) {
    std::int64_t index = 0;
    for (int bit = 0; bit < 63; ++bit) index |= (position[bit % 3] >> (bit / 3) & 1) << bit;
    return index;
}

TEST(Morton, DealsTheBitsOfAnIndexToTheAxes) {
    EXPECT_EQ(morton_position(0b100'110, Int3::all(4)), (Int3{0b00, 0b01, 0b11}));
    const Int3 far{4095, 1234, 3000};
    EXPECT_EQ(morton_index(far, Int3::all(4096)), interleaved(far));
    EXPECT_EQ(morton_position(interleaved(far), Int3::all(4096)), far);
}

TEST(Morton, SkipsWhatLiesOutsideAnyShape) {
    for (const Int3 shape : {Int3{1, 1, 1}, {7, 1, 1}, {3, 3, 3}, {2, 5, 9}, {8, 4, 2}}) {
        std::vector<Int3> curve = cells_in({{}, shape});
        std::ranges::sort(curve, {}, interleaved);
        for (std::int64_t i = 0; i < shape.product(); ++i) {
            EXPECT_EQ(morton_position(i, shape), curve[i]);
            EXPECT_EQ(morton_index(curve[i], shape), i);
        }
    }
}

}  // namespace
}  // namespace larmor
