#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <random>

#include "solution.hpp"

namespace larmor::reference {
namespace {

using std::cos;
using std::exp;
using std::sin;

constexpr Parameters everything{.nu = 0.02,
                                .zeta = 0.03,
                                .eta = 0.04,
                                .K = 0.01,
                                .chi = 0.02,
                                .gamma = 1.4,
                                .cp = 1.3,
                                .cs0 = 1.1,
                                .rho0 = 0.9,
                                .mu0 = 1.2};

Solution noise(const Geometry& grid) {
    std::mt19937 engine(1);
    return Solution::sample(grid, [&](double, double, double) {
        State state;
        for (Real& value : state) value = std::uniform_real_distribution()(engine);
        return state;
    });
}

Solution uniform_state(const State& state) { return {{.cells = Int3::all(1)}, {state}}; }

TEST(Solver, GivesTheSameBitsForAnyBoxes) {
    const Solution start = noise({.cells = {7, 2, 5}});
    Solution pieces{start.grid};
    for (const Box& box : {Box{{0, 0, 0}, {3, 2, 5}}, Box{{3, 0, 0}, {7, 2, 1}},
                           Box{{3, 0, 1}, {7, 1, 5}}, Box{{3, 1, 1}, {7, 2, 5}}, Box{}}) {
        start.step_into(pieces, everything, 0.01, box);
    }
    EXPECT_EQ(pieces.cells, start.advanced(everything, 0.01).cells);
}

TEST(Solver, AsksOnlyForTheCellsAndFieldsThatItNeeds) {
    const Box box{Int3::all(2000), Int3::all(2002)};
    const Box needed = box.grown(Int3::all(3));
    std::int64_t reported = 0;
    step(
        {.entropy = false, .magnetic = false}, {.cells = Int3::all(4096), .order = 2}, 0.1, box,
        [&](Field field, Int3 cell) {
            EXPECT_TRUE(field <= uz && max_each(cell, needed.begin) == cell &&
                        min_each(cell, needed.end - Int3::all(1)) == cell);
            return 1;
        },
        [&](Int3, const State& state) {
            EXPECT_EQ(state, (State{1, 1, 1, 1}));
            ++reported;
        });
    EXPECT_EQ(reported, box.cells());
}

// A circularly polarised Alfvén wave along (1, 1)/√2 in the plane of axes a and b is exact at any
// amplitude, and decays as exp(-ηk²t).
double alfven_wave_error(int order, std::int64_t cells, int a) {
    const int b = (a + 1) % 3;
    const int c = (a + 2) % 3;
    const double k = std::sqrt(2.0);
    Parameters parameters{.entropy = false, .nu = 0.1, .eta = 0.1};
    parameters.B_ext[a] = parameters.B_ext[b] = 1 / k;
    Geometry grid{.cells = Int3::all(cells), .order = order};
    grid.cells[c] = 1;
    const auto wave = [&](double t) {
        return Solution::sample(grid, [&](double x, double y, double z) {
            const std::array position{x, y, z};
            const double phase = position[a] + position[b] + k * t;
            const double amplitude = 0.3 * exp(-parameters.eta * k * k * t);
            State state{};
            state[ux + a] = -amplitude * sin(phase) / k;
            state[ux + b] = amplitude * sin(phase) / k;
            state[ux + c] = amplitude * cos(phase);
            for (int i = 0; i < 3; ++i) state[ax + i] = state[ux + i] / k;
            return state;
        });
    };
    return largest_difference(wave(0).advanced(parameters, 1e-3), wave(1e-3));
}

TEST(Solver, ConvergesAtTheOrderOfItsDifferences) {
    for (const int order : {2, 4, 6, 8}) {
        const int axis = order % 3;
        const double ratio =
            alfven_wave_error(order, 16, axis) / alfven_wave_error(order, 32, axis);
        EXPECT_NEAR(std::log2(ratio), order, 0.3);
    }
}

// For du/dt = λu, a third-order step multiplies by the first four terms of exp(λ dt).
TEST(Solver, IntegratesRotationToThirdOrderInExtendedPrecision) {
    const State end = uniform_state({0, 1})
                          .advanced({.gravity = {0, 0, -3}, .Omega = {0, 0, 0.5}}, 0.25)
                          .cells[0];
    const std::complex<Real> z(0, -0.25L);
    const std::complex<Real> expected = 1.0L + z + z * z / 2.0L + z * z * z / 6.0L;
    EXPECT_LT(std::abs(std::complex(end[ux], end[uy]) - expected), 1e-18L);
    EXPECT_LT(std::abs(end[uz] + 0.75L), 1e-18L);
}

TEST(Solver, DampsSoundAtTheViscousRate) {
    const Parameters parameters{
        .entropy = false, .magnetic = false, .nu = 0.03, .zeta = 0.05, .cs0 = 2};
    const double damping = (4 * parameters.nu / 3 + parameters.zeta) / 2;
    const std::complex<double> rate(-damping, -std::sqrt(4 - damping * damping));
    const auto wave = [&](double t) {
        return Solution::sample({.cells = {32, 1, 1}, .order = 8}, [&](double x, double, double) {
            const auto density = 1e-8 * exp(rate * t + std::complex(0.0, x));
            return State{density.real(), (std::complex(0.0, 1.0) * rate * density).real()};
        });
    };
    EXPECT_LT(largest_difference(wave(0).advanced(parameters, 0.005, 100), wave(0.5)), 1e-14);
}

double total_energy(const Parameters& p, const Solution& solution) {
    Real sum = 0;
    for (const State& s : solution.cells) {
        const Real cs2 =
            p.cs0 * p.cs0 *
            exp(p.gamma * s[ss] / p.cp + (p.gamma - 1) * (s[lnrho] - std::log(p.rho0)));
        sum += exp(s[lnrho]) * (cs2 / (p.gamma * (p.gamma - 1)) +
                                (s[ux] * s[ux] + s[uy] * s[uy] + s[uz] * s[uz]) / 2);
    }
    return static_cast<double>(sum) / static_cast<double>(solution.cells.size());
}

TEST(Solver, ChangesTheEnergyByHeatingAndCoolingAlone) {
    Parameters p = everything;
    p.magnetic = false;
    p.heating = 0.5;
    p.cooling = 0.2;
    const Solution start =
        Solution::sample({.cells = {1, 64, 1}, .order = 8}, [](double, double y, double) {
            return State{0.3 * cos(2 * y), 0.2 * sin(y + 1), 0.4 * sin(y), 0.1 * cos(y),
                         0.2 * sin(2 * y + 1)};
        });
    const auto power = [&] {
        return (total_energy(p, start.advanced(p, 1e-4)) - total_energy(p, start)) / 1e-4;
    };
    EXPECT_NEAR(power(), 0.3, 1e-8);

    // The missing force ζ(∇·u)∇lnρ would have done the work ζ⟨u (∇·u) ∇ρ⟩ = -0.16 ζ I₁(0.3).
    p.conservative_bulk = false;
    const double work = -p.zeta * 0.16 * std::cyl_bessel_i(1, 0.3);
    EXPECT_NEAR(power(), 0.3 - work, 1e-6);
}

TEST(Solver, LeavesTheFlowAloneWithoutTheLorentzForce) {
    const Solution start = noise({.cells = {5, 4, 1}});
    const Solution kinematic = start.advanced({.entropy = false, .lorentz_force = false}, 0.01);
    const Solution hydro = start.advanced({.entropy = false, .magnetic = false}, 0.01);
    const Solution dynamic = start.advanced({.entropy = false}, 0.01);
    for (std::size_t i = 0; i < start.cells.size(); ++i) {
        EXPECT_EQ(kinematic.cells[i][ux], hydro.cells[i][ux]);
        EXPECT_NE(dynamic.cells[i][ux], hydro.cells[i][ux]);
        EXPECT_NE(kinematic.cells[i][ax], start.cells[i][ax]);
    }
}

}  // namespace
}  // namespace larmor::reference
