#pragma once

#include <map>

#include "case/value.hpp"

namespace larmor {

// [particles], or [particles.NAME] for one species.
struct ParticleSettings {
    Place place;
    std::optional<std::int64_t> count;
    std::optional<int> points;  // of a sample along each axis
    std::vector<Binding> initial;
};

// By species. "" has what holds for all.
std::map<std::string, ParticleSettings> read_particle_tables(const CaseValue& table);

}  // namespace larmor
