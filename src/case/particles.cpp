#include "case/particles.hpp"

namespace larmor {
namespace {

constexpr std::int64_t most_particles = std::int64_t{1} << 40;

void read_particle_key(const CaseValue& member, ParticleSettings& settings) {
    const std::string& key = member.entry().key;
    if (key == "count") {
        settings.count = member.integer(1, most_particles);
    } else if (key == "interpolation") {
        settings.points = 2 + 2 * member.choice({"linear", "cubic", "quintic"});
    } else {
        settings.initial.push_back(member.binding());
    }
}

}  // namespace

std::map<std::string, ParticleSettings> read_particle_tables(const CaseValue& table) {
    std::map<std::string, ParticleSettings> tables{{"", {table.entry().key_place}}};
    for (const CaseValue& member : table.members()) {
        if (member.entry().kind != Entry::Kind::table) {
            read_particle_key(member, tables[""]);
            continue;
        }
        ParticleSettings& own = tables[member.entry().key] = {member.entry().key_place};
        for (const CaseValue& inner : member.members()) read_particle_key(inner, own);
    }
    return tables;
}

}  // namespace larmor
