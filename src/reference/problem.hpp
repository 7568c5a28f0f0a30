#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace larmor::reference {

using Real = long double;

enum Field : std::uint8_t { lnrho, ux, uy, uz, ss, ax, ay, az };

constexpr std::array<std::string_view, 8> field_names{"lnrho", "ux", "uy", "uz",
                                                      "ss",    "ax", "ay", "az"};

// The fields of one cell. Those that the parameters drop are zero.
using State = std::array<Real, field_names.size()>;

// NOLINTBEGIN(readability-identifier-naming): symbols keep the case that they have on paper
// Those of mhd.ac, with its names and defaults, as constants.
struct Parameters {
    bool entropy = true, magnetic = true, lorentz_force = true, conservative_bulk = true;
    double nu = 0, zeta = 0, eta = 0, K = 0, chi = 0, heating = 0, cooling = 0;
    double gamma = 5.0 / 3, cp = 1, cs0 = 1, rho0 = 1, mu0 = 1;
    std::array<double, 3> gravity{}, B_ext{}, Omega{};

    std::vector<Field> fields() const {
        std::vector<Field> kept{lnrho, ux, uy, uz, ss, ax, ay, az};
        std::erase_if(kept, [&](Field f) { return f == ss ? !entropy : f >= ax && !magnetic; });
        return kept;
    }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace larmor::reference
