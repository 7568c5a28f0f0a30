#include <gmock/gmock.h>

#include <limits>

#include "analysis/averages.hpp"
#include "analysis/histogram.hpp"
#include "analysis/slicer.hpp"
#include "shared_grid.hpp"

namespace larmor {
namespace {

using testing::ElementsAre;

constexpr Int3 small_grid{8, 6, 4};

std::vector<double> averaged(const CellFunction& function, int axis,
                             const Team& team = {Communicator::world(), 1}) {
    const SharedGrid grid({.cells = small_grid}, {function}, team);
    return planar_average(tabulate(function, grid.owned()), grid.owned(), small_grid, axis, team);
}

Histogram counted(const CellFunction& function, const Binning& binning) {
    const SharedGrid grid({.cells = small_grid}, {function});
    return histogram_of(tabulate(function, grid.owned()), binning, grid.team.ranks);
}

double cell_label(Int3 at) { return static_cast<double>(dot(at, {1, 10, 100})); }

TEST(PlanarAverage, IsTakenOverTheOtherAxes) {
    EXPECT_THAT(averaged(cell_label, 0), ElementsAre(175, 176, 177, 178, 179, 180, 181, 182));
    EXPECT_THAT(averaged(cell_label, 1), ElementsAre(153.5, 163.5, 173.5, 183.5, 193.5, 203.5));
    EXPECT_THAT(averaged(cell_label, 2), ElementsAre(28.5, 128.5, 228.5, 328.5));
}

TEST(PlanarAverage, HasTheSameBitsOnAnyTeam) {
    const auto wide = [](Int3 at) { return rough(1)(at) * std::exp(30 * rough(2)(at)); };
    for (int axis = 0; axis < 3; ++axis) {
        EXPECT_EQ(averaged(wide, axis), averaged(wide, axis, {Communicator::self(), 2}));
    }
}

TEST(PlanarAverage, KeepsEachPlaneToItself) {
    const auto layers = [](Int3 at) {
        if (at.z == 3) return at.x == 5 ? std::numeric_limits<double>::infinity() : 1;
        return at.z == 0 ? 0x1p1000 : at.z == 1 ? 0x1p-1000 : 0;
    };
    EXPECT_THAT(averaged(layers, 2), ElementsAre(0x1p1000, 0x1p-1000, 0, testing::IsNan()));
}

TEST(Histogram, CountsWhatFallsOutsideAFixedRange) {
    const auto values = [](Int3 at) {
        return at.x == 7 ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(at.x);
    };
    const Histogram histogram = counted(values, {2, {{1, 5}}});
    EXPECT_THAT(histogram.edges, ElementsAre(1, 3, 5));
    EXPECT_THAT(histogram.counts, ElementsAre(2 * 24, 3 * 24));
    EXPECT_THAT((std::array{histogram.below, histogram.above, histogram.nan}),
                ElementsAre(24, 24, 24));
}

TEST(Histogram, SpansTheFiniteValues) {
    const Histogram histogram =
        counted([](Int3 at) { return std::log2(static_cast<double>(at.z * at.z % 5)); }, {2});
    EXPECT_THAT(histogram.edges, ElementsAre(0, 1, 2));
    EXPECT_THAT(histogram.counts, ElementsAre(48, 96));
    EXPECT_EQ(histogram.below, 48);

    const Histogram constant = counted([](Int3) { return 3.0; }, {2});
    EXPECT_THAT(constant.edges, ElementsAre(2.5, 3, 3.5));
    EXPECT_THAT(constant.counts, ElementsAre(0, 192));
}

TEST(Slicer, GathersPlanesThatMostRanksHaveNoPartOf) {
    SharedGrid grid({.cells = small_grid}, {cell_label});
    for (int axis = 0; axis < 3; ++axis) {
        for (const Selection& planes : {Selection{axis, {3}}, Selection{axis, {0, 2, 3}}}) {
            const auto selected = [&](Int3 at) {
                at[axis] = planes.planes[at[axis]];
                return cell_label(at);
            };
            const Box expected{{},
                               grid.team.ranks.is_root() ? planes.extent_in(small_grid) : Int3{}};
            EXPECT_EQ(Slicer(planes, grid.decomposition, grid.team).gather(grid.values, 0),
                      tabulate(selected, expected));
        }
    }
}

}  // namespace
}  // namespace larmor
