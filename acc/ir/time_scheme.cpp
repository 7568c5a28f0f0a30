#include "acc/ir/time_scheme.hpp"

#include <array>

namespace larmor::acc {
namespace {

// Williamson's register w is (current - previous) / beta of the substep before, so a substep's
// memory is alpha * beta / that beta.
constexpr std::array<Substep, 3> williamson{{
    {0, 0, 1. / 3},
    {1. / 3, -5. / 9 * (15. / 16) * 3, 15. / 16},
    {3. / 4, -153. / 128 * (8. / 15) / (15. / 16), 8. / 15},
}};

// Each of Shu and Osher's substeps is a weighted mean of the step's start and an Euler step.
constexpr std::array<Substep, 2> shu_osher_2{{{0, 0, 1}, {1, -1. / 2, 1. / 2}}};
constexpr std::array<Substep, 3> shu_osher_3{
    {{0, 0, 1}, {1, -3. / 4, 1. / 4}, {1. / 2, -1. / 3, 2. / 3}}};

}  // namespace

std::vector<std::string> time_scheme_names() { return {"rk3", "ssp_rk2", "ssp_rk3"}; }

std::span<const Substep> substeps_of(TimeScheme scheme) {
    switch (scheme) {
        case TimeScheme::ssp_rk2: return shu_osher_2;
        case TimeScheme::ssp_rk3: return shu_osher_3;
        default: return williamson;
    }
}

}  // namespace larmor::acc
