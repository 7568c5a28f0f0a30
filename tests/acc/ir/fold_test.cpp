#include "acc/ir/sketch.hpp"

namespace larmor::acc {
namespace {

using Folding = Sketch;

TEST_F(Folding, WorksOutConstants) {
    EXPECT_EQ(op(Op::div, k(1), k(3)), k(1. / 3));
    EXPECT_EQ(op(Op::sqrt, add(k(7), k(9))), k(4));
    EXPECT_EQ(op(Op::select, op(Op::less, k(1), k(2)), a, b), a);
    EXPECT_NE(k(0.0), k(-0.0));
}

TEST_F(Folding, SharesEqualExpressions) {
    EXPECT_EQ(add(a, b), add(b, a));
    EXPECT_EQ(mul(a, b), mul(b, a));
    EXPECT_NE(sub(a, b), sub(b, a));
}

TEST_F(Folding, DropsIdentitiesAndTermsThatAreOff) {
    EXPECT_EQ(add(a, mul(k(0), op(Op::exp, b))), a);
    EXPECT_EQ(mul(a, k(1)), a);
    EXPECT_EQ(op(Op::div, a, k(1)), a);
    EXPECT_EQ(sub(a, a), k(0));
    EXPECT_EQ(op(Op::max, a, a), a);
    EXPECT_EQ(op(Op::select, op(Op::less, a, b), c, c), c);
}

TEST_F(Folding, MovesSignsIntoSums) {
    EXPECT_EQ(neg(neg(a)), a);
    EXPECT_EQ(add(c, mul(neg(a), b)), sub(c, mul(a, b)));
    EXPECT_EQ(sub(c, neg(a)), add(c, a));
    EXPECT_EQ(op(Op::abs, neg(a)), op(Op::abs, a));
}

TEST_F(Folding, MergesFactorsThatSinglePrecisionCanHold) {
    EXPECT_EQ(mul(k(3), mul(a, k(5))), mul(k(15), a));
    EXPECT_EQ(op(Op::div, a, k(4)), mul(k(0.25), a));
    const NodeId tiny = mul(k(1e-25), a);
    EXPECT_EQ(graph[mul(k(1e-25), tiny)].in[1], tiny);
}

TEST_F(Folding, MultipliesOutSmallPowers) {
    const NodeId square = mul(a, a);
    EXPECT_EQ(op(Op::pow, a, k(4)), mul(square, square));
    EXPECT_EQ(op(Op::pow, a, k(-2)), op(Op::div, k(1), square));
    EXPECT_EQ(op(Op::pow, a, k(0.5)), op(Op::sqrt, a));
    EXPECT_EQ(graph[op(Op::pow, a, k(2.5))].op, Op::pow);
}

TEST_F(Folding, NeverReordersASum) {
    EXPECT_NE(add(add(a, b), c), add(a, add(b, c)));
    EXPECT_NE(add(add(a, k(1e20)), k(-1e20)), a);
}

TEST_F(Folding, SettlesConditions) {
    const NodeId below = op(Op::less, a, b);
    EXPECT_EQ(op(Op::logical_and, below, k(1)), below);
    EXPECT_EQ(op(Op::logical_and, k(0), below), k(0));
    EXPECT_EQ(op(Op::logical_or, below, k(1)), k(1));
    EXPECT_EQ(op(Op::logical_not, op(Op::logical_not, below)), below);
    EXPECT_NE(op(Op::logical_not, below), op(Op::less_equal, b, a)) << "they differ for NaN";
}

TEST_F(Folding, ReducesWhatIsUniformWithoutAKernel) {
    EXPECT_EQ(op(Op::reduce_sum, k(2)), k(2 * 8 * 6 * 4));
    EXPECT_EQ(op(Op::reduce_max, t), t);
}

using Shifts = Sketch;

TEST_F(Shifts, MoveEveryLoadAndAddUp) {
    const Int3 by{1, -2, 3};
    const NodeId moved = graph.shift(mul(a, add(b, t)), by);
    EXPECT_EQ(moved, mul(graph.shift(a, by), add(graph.shift(b, by), t)));
    EXPECT_EQ(graph[graph.shift(graph.shift(a, by), {1, 1, 1})].offset, (Int3{2, -1, 4}));
    EXPECT_EQ(graph.shift(graph.shift(mul(a, b), by), -by), mul(a, b));
}

TEST_F(Shifts, MoveACoordinateOnlyAlongItsOwnAxis) {
    const NodeId y = graph.index(1);
    EXPECT_EQ(graph.shift(y, {1, 0, 5}), y);
    EXPECT_EQ(graph[graph.shift(y, {1, 2, 5})].offset, (Int3{0, 2, 0}));
}

TEST_F(Shifts, LeaveReductionsAndFlatAxesAlone) {
    const NodeId total = op(Op::reduce_sum, a);
    EXPECT_EQ(graph.shift(total, {1, 0, 0}), total);
    Graph plane({8, 1, 4});
    const NodeId field = plane.load(0);
    EXPECT_EQ(plane.shift(field, {0, 3, 0}), field);
}

TEST_F(Shifts, NeedNoRecursionForALongSum) {
    NodeId sum = a;
    for (int i = 0; i < 100'000; ++i) sum = add(sum, b);
    const NodeId moved = graph.shift(sum, {1, 0, 0});
    EXPECT_EQ(radius_of(footprint_of(graph, {&moved, 1})), (Int3{1, 0, 0}));
}

}  // namespace
}  // namespace larmor::acc
