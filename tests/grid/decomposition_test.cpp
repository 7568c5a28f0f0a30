#include "grid/decomposition.hpp"

#include <gtest/gtest.h>

#include "footprints.hpp"
#include "grid/exchange_plan.hpp"

namespace larmor {
namespace {

HaloCost every_face() { return HaloCost::published(Int3::all(3)); }

void expect_tiling(const Decomposition& grid) {
    std::int64_t cells = 0;
    for (int rank = 0; rank < grid.ranks(); ++rank) {
        const Box box = grid.box_of(rank);
        const Int3 slack = grid.largest_extent() - box.extent();
        EXPECT_EQ(intersection(box, {{}, grid.cells()}), box);
        EXPECT_EQ(min_each(max_each(slack, {}), Int3::all(1)), slack);
        for (const Int3 cell : cells_in(box)) {
            ASSERT_EQ(grid.rank_at(grid.position_holding(cell)), rank);
        }
        cells += box.cells();
    }
    EXPECT_EQ(cells, grid.cells().product());
}

TEST(Decomposition, TilesUnevenGridsInEitherOrder) {
    for (const RankOrder order : {RankOrder::morton, RankOrder::rows}) {
        for (const Machine machine : {Machine{1, 1}, {1, 7}, {3, 4}, {9, 3}, {5, 6}, {13, 11}}) {
            expect_tiling(Decomposition({13, 7, 11}, machine, every_face(), {.order = order}));
        }
    }
}

TEST(Decomposition, MapsRanksInMortonOrRowOrder) {
    const Decomposition morton(Int3::all(64), {8, 8}, every_face());
    const Decomposition rows(Int3::all(64), {8, 8}, every_face(), {.order = RankOrder::rows});
    EXPECT_EQ(morton.position_of(0b100'110), (Int3{0, 1, 3}));
    EXPECT_EQ(rows.position_of(0b10'01'10), (Int3{2, 1, 2}));
}

// A node of 8 is a cube in Morton order, and a whole row otherwise.
TEST(Decomposition, MortonOrderKeepsMoreSidesOnTheNode) {
    const auto sides_leaving = [](RankOrder order) {
        const Decomposition grid(Int3::all(64), {64, 8}, every_face(), {.order = order});
        const std::int64_t side_cells = grid.box_of(0).cells() / grid.largest_extent().x;
        return traffic_of(plan_exchange(grid, 0, {{0, reach_across(1, 1)}})).off_node / side_cells;
    };
    EXPECT_EQ(sides_leaving(RankOrder::morton), 3);
    EXPECT_EQ(sides_leaving(RankOrder::rows), 4);
}

TEST(Decomposition, KeepsANodeTogetherWhateverTheLaunchOrder) {
    const std::vector<int> round_robin{0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2};
    const Decomposition grid({12, 12, 36}, round_robin, every_face());
    expect_tiling(grid);
    EXPECT_EQ(grid.node_grid(), (Int3{1, 1, 3}));
    for (int rank = 0; rank < 12; ++rank) {
        EXPECT_EQ(grid.box_of(rank).begin.z / 12, rank % 3);
        EXPECT_EQ(grid.same_node(0, rank), rank % 3 == 0);
    }
}

TEST(Decomposition, GivesUnequalNodesRunsOfBlocks) {
    const std::vector<int> nodes{0, 1, 0, 0, 1, 0};
    const Decomposition grid({4, 4, 60}, nodes, every_face());
    expect_tiling(grid);
    EXPECT_EQ(grid.device_grid().product(), 2);
    for (int rank = 0; rank < 6; ++rank) EXPECT_EQ(grid.box_of(rank).begin.z / 40, nodes[rank]);
    EXPECT_TRUE(grid.same_node(0, 5));
}

TEST(Decomposition, CountsHugeGridsAndMachinesIn64Bits) {
    const Decomposition pair(Int3::all(4096), {2, 1}, every_face());
    EXPECT_EQ(pair.box_of(1).cells(), std::int64_t{1} << 35);
    const acc::Footprint deep{{0, reach_across(1, 1024)}};
    EXPECT_EQ(traffic_of(plan_exchange(pair, 1, deep)).off_node, std::int64_t{1} << 35);

    const Decomposition million(Int3::all(4096), {1 << 17, 8}, HaloCost::real(mhd_footprint()));
    EXPECT_EQ(million.box_of((1 << 20) - 1).end, Int3::all(4096));
    EXPECT_EQ(million.rank_at(million.position_of(777'777)), 777'777);
    EXPECT_EQ(plan_exchange(million, 777'777, mhd_footprint()).sends.size(), 18);
}

}  // namespace
}  // namespace larmor
