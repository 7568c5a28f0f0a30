#include "reference/equations.hpp"

#include <cmath>

namespace larmor::reference {
namespace {

struct Vec {
    Real x, y, z;
};

Vec operator+(const Vec& a, const Vec& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec operator-(const Vec& a, const Vec& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vec operator*(Real s, const Vec& a) { return {s * a.x, s * a.y, s * a.z}; }
Vec operator/(const Vec& a, Real s) { return {a.x / s, a.y / s, a.z / s}; }
Real inner(const Vec& a, const Vec& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vec cross(const Vec& a, const Vec& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
Vec vec(const std::array<double, 3>& v) { return {v[0], v[1], v[2]}; }

template <class Component>
Vec each(Component component) {
    return {component(0), component(1), component(2)};
}

// `f` is a field, and `v` the first component of a vector field.
Vec grad(const Derivatives& d, int f) {
    return each([&](int i) { return d.first[i][f]; });
}
Real laplace(const Derivatives& d, int f) {
    return d.second[0][0][f] + d.second[1][1][f] + d.second[2][2][f];
}
Real divergence(const Derivatives& d, int v) {
    return d.first[0][v] + d.first[1][v + 1] + d.first[2][v + 2];
}
Vec curl(const Derivatives& d, int v) {
    return {d.first[1][v + 2] - d.first[2][v + 1], d.first[2][v] - d.first[0][v + 2],
            d.first[0][v + 1] - d.first[1][v]};
}
Vec vector_laplace(const Derivatives& d, int v) {
    return each([&](int i) { return laplace(d, v + i); });
}
Vec grad_div(const Derivatives& d, int v) {
    return each(
        [&](int i) { return d.second[i][0][v] + d.second[i][1][v + 1] + d.second[i][2][v + 2]; });
}

// NOLINTBEGIN(readability-identifier-naming): symbols keep the case that they have on paper

// What more than one equation uses.
struct Plasma {
    Real rho, cs2, div_u;
    Vec u, B, j;
    std::array<Vec, 3> S;
};

Plasma plasma(const Parameters& p, const Derivatives& d) {
    Plasma q{};
    q.rho = std::exp(d.value[lnrho]);
    q.cs2 = Real{p.cs0} * p.cs0;
    if (p.entropy) {
        const Real gamma = p.gamma;
        q.cs2 *= std::exp(gamma * d.value[ss] / p.cp +
                          (gamma - 1) * (d.value[lnrho] - std::log(Real{p.rho0})));
    }
    q.div_u = divergence(d, ux);
    q.u = {d.value[ux], d.value[uy], d.value[uz]};
    q.B = curl(d, ax) + vec(p.B_ext);
    q.j = (grad_div(d, ax) - vector_laplace(d, ax)) / p.mu0;
    for (int i = 0; i < 3; ++i) {
        q.S[i] = each([&](int k) {
            return (d.first[i][ux + k] + d.first[k][ux + i]) / 2 - (i == k ? q.div_u / 3 : 0);
        });
    }
    return q;
}

// Du/Dt
Vec acceleration(const Parameters& p, const Derivatives& d, const Plasma& q) {
    const Vec grad_lnrho = grad(d, lnrho);
    const Vec grad_div_u = grad_div(d, ux);
    const Vec S_grad_lnrho = each([&](int i) { return inner(q.S[i], grad_lnrho); });

    const Vec pressure = -q.cs2 * (grad(d, ss) / p.cp + grad_lnrho);
    const Vec lorentz = p.lorentz_force ? cross(q.j, q.B) / q.rho : Vec{};
    const Vec shear = p.nu * (vector_laplace(d, ux) + grad_div_u / 3 + 2 * S_grad_lnrho);
    const Vec bulk = p.zeta * (grad_div_u + (p.conservative_bulk ? q.div_u * grad_lnrho : Vec{}));
    return pressure + lorentz + shear + bulk - 2 * cross(vec(p.Omega), q.u) + vec(p.gravity);
}

// Ds/Dt
Real entropy_production(const Parameters& p, const Derivatives& d, const Plasma& q) {
    const Real gamma = p.gamma;
    const Real T = q.cs2 / ((gamma - 1) * p.cp);
    const Vec grad_lnT = gamma / p.cp * grad(d, ss) + (gamma - 1) * grad(d, lnrho);
    const Real laplace_lnT = gamma / p.cp * laplace(d, ss) + (gamma - 1) * laplace(d, lnrho);

    // Through chi the conductivity varies with the density.
    const Real K_from_chi = p.cp * q.rho * p.chi;
    const Vec grad_K = K_from_chi * grad(d, lnrho);
    const Real conduction =
        (p.K + K_from_chi) * (laplace_lnT + inner(grad_lnT, grad_lnT)) + inner(grad_K, grad_lnT);

    const Real S_S = inner(q.S[0], q.S[0]) + inner(q.S[1], q.S[1]) + inner(q.S[2], q.S[2]);
    const Real heat = Real{p.heating} - p.cooling + inner(q.j, q.j) * p.eta * p.mu0 +
                      2 * q.rho * p.nu * S_S + p.zeta * q.rho * q.div_u * q.div_u;
    return heat / (q.rho * T) + conduction / q.rho;
}

}  // namespace

State rates(const Parameters& p, const Derivatives& d) {
    const Plasma q = plasma(p, d);
    const auto advection = [&](int f) { return inner(q.u, grad(d, f)); };

    const Real dlnrho = -q.div_u - advection(lnrho);
    const Vec du = acceleration(p, d, q) - each([&](int i) { return advection(ux + i); });
    const Real ds = p.entropy ? entropy_production(p, d, q) - advection(ss) : 0;
    const Vec dA = p.magnetic ? cross(q.u, q.B) + p.eta * vector_laplace(d, ax) : Vec{};
    return {dlnrho, du.x, du.y, du.z, ds, dA.x, dA.y, dA.z};
}

// NOLINTEND(readability-identifier-naming)

}  // namespace larmor::reference
