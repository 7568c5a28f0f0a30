#include "run/setup/particle_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "engine/resources/particles.hpp"
#include "io/state_reader.hpp"

namespace larmor {
namespace {

class ParticlePlanner {
public:
    ParticlePlanner(const Case& settings, acc::Model& model,
                    const std::optional<std::vector<ParticleDataset>>& resumed)
        : settings_(settings),
          model_(model),
          species_(model.equations().species),
          is_resumed_(resumed.has_value()) {
        for (const acc::Species& species : species_) names_.push_back(species.name);
        check_names();
        if (resumed) {
            in_file_ = *resumed;
        } else if (settings.initial.file && !names_.empty()) {
            in_file_ = find_particles(*settings.initial.file, names_);
        }
    }

    acc::ParticleWork add(int number) {
        const acc::Species& species = species_[number];
        const auto stored = std::ranges::find(in_file_, species.name, &ParticleDataset::species);
        const bool is_stored = stored != in_file_.end();
        const std::optional<std::int64_t> asked = count_asked_for(species);
        if (!is_stored && !asked) {
            throw InputError(settings_.place_of("particles"),
                             fmt::format("the model has the particles '{}'; say how many, as in "
                                         "[particles] count = 10000",
                                         species.name));
        }
        const std::int64_t count = plan.counts.emplace_back(is_stored ? stored->count : *asked);
        plan.notes.push_back(fmt::format("{} {}, {}", count, species.name,
                                         is_stored ? "from " + file_name() : "newly placed"));
        if (!is_stored && !is_resumed_ && settings_.initial.file)
            plan.warnings.push_back(fmt::format(
                "{} has no /{}, so those particles are newly placed", file_name(), species.name));
        if (asked.value_or(count) != count) {
            plan.warnings.push_back(
                fmt::format("{} has {} {}, so particles.count = {} has no effect", file_name(),
                            count, species.name, *asked));
        }

        acc::ParticleWork work;
        for (const ParticleDataset& variable : datasets_of(species, count)) {
            add_variable(number, variable, is_stored, work);
            plan.state_bytes += 8 * count * variable.width;
        }
        add_trajectories(number, work);
        return work;
    }

    void warn_of_unused() {
        std::vector<std::string> unused;
        for (const ParticleDataset& dataset : in_file_) {
            if (std::ranges::count(plan.stored, dataset.path(), &ParticleDataset::path) == 0)
                unused.push_back("/" + dataset.path());
        }
        if (!unused.empty())
            plan.warnings.push_back(fmt::format("the model has no use for {} in {}",
                                                fmt::join(unused, ", "), file_name()));
    }

    ParticlePlan plan;

private:
    std::string file_name() const {
        return is_resumed_ ? "the checkpoint" : settings_.initial.file.value().string();
    }

    void check_names() const {
        const OutputSettings& output = settings_.output;
        if (names_.empty() && (output.trajectories_every || !settings_.particles.empty())) {
            throw InputError(
                settings_.place_of(output.trajectories_every ? "output.trajectories_every"
                                                             : "particles"),
                R"(the model has no particles; add some, as in model = ["mhd", "tracers"])");
        }
        for (const auto& [name, table] : settings_.particles) {
            if (!name.empty() && std::ranges::count(names_, name) == 0)
                throw InputError(table.place, fmt::format("the model has no particles '{}'{}", name,
                                                          nearest_or_choices(name, names_)));
            std::set<std::string> known{"count", "interpolation"};
            for (const acc::Species& species : species_) {
                if (!name.empty() && species.name != name) continue;
                for (const acc::ParticleVariable& variable : species.variables)
                    known.insert(variable.name);
            }
            for (const Binding& value : table.initial) {
                if (known.contains(value.name)) continue;
                throw InputError(
                    value.place,
                    fmt::format("unknown key '{}' in [particles]{}", value.name,
                                nearest_or_choices(value.name, {known.begin(), known.end()})));
            }
        }
    }

    // The species' own comes first.
    std::vector<const ParticleSettings*> tables_for(const acc::Species& species) const {
        std::vector<const ParticleSettings*> tables;
        for (const std::string& key : {species.name, std::string()}) {
            if (settings_.particles.contains(key)) tables.push_back(&settings_.particles.at(key));
        }
        return tables;
    }

    std::optional<std::int64_t> count_asked_for(const acc::Species& species) const {
        for (const ParticleSettings* table : tables_for(species)) {
            if (table->count) return table->count;
        }
        return std::nullopt;
    }

    std::optional<Binding> value_asked_for(const acc::Species& species,
                                           const std::string& variable) const {
        for (const ParticleSettings* table : tables_for(species)) {
            const auto found = std::ranges::find(table->initial, variable, &Binding::name);
            if (found != table->initial.end()) return *found;
        }
        return std::nullopt;
    }

    // Nothing is zeroed in silence: a variable that a file's particles lack must be given.
    void add_variable(int number, const ParticleDataset& variable, bool is_stored,
                      acc::ParticleWork& work) {
        const std::optional<Binding> given = value_asked_for(species_[number], variable.name);
        const auto stored = std::ranges::find(in_file_, variable.path(), &ParticleDataset::path);
        if (stored != in_file_.end()) {
            if (stored->width != variable.width) {
                throw InputError(fmt::format("/{} in {} must have the shape (n{})", variable.path(),
                                             file_name(), variable.width == 3 ? ", 3" : ","));
            }
            if (given && !is_resumed_)
                plan.warnings.push_back(
                    fmt::format("{} has /{}, so particles.{} has no effect on it", file_name(),
                                variable.path(), variable.name));
            plan.stored.push_back(*stored);
        } else if (given) {
            std::ranges::copy(model_.initial_particles(number, *given),
                              std::back_inserter(work.initial));
        } else if (is_stored) {
            throw InputError(
                fmt::format("{0} lacks /{1}; give it a value in [particles], such as {2} = 0",
                            file_name(), variable.path(), variable.name));
        } else if (variable.name == "position") {
            work.initial = acc::random_positions(model_.equations().graph, settings_.grid, number);
        }
    }

    void add_trajectories(int number, acc::ParticleWork& work) {
        const acc::Species& species = species_[number];
        const OutputSettings& output = settings_.output;
        const std::int64_t count = plan.followed.emplace_back(
            std::min(plan.counts[number], output.trajectories_count.value_or(plan.counts[number])));
        std::vector<ParticleDataset>& recorded = plan.recorded.emplace_back();
        for (const Binding& value : output.trajectories) {
            if (std::ranges::count(species.variables, value.name, &acc::ParticleVariable::name) >
                0) {
                throw InputError(
                    value.place,
                    fmt::format("the trajectories already hold {}.{}; choose another name",
                                species.name, value.name));
            }
            const std::vector<acc::NamedNode> parts = model_.particle_values(number, value);
            if (parts.empty() || !output.trajectories_every) continue;
            recorded.push_back({species.name, value.name, count, static_cast<int>(parts.size())});
            work.recorded.insert(work.recorded.end(), parts.begin(), parts.end());
        }
        plan.trajectory_bytes +=
            8 * count * (std::ssize(species.variables) + std::ssize(work.recorded));
    }

    const Case& settings_;
    acc::Model& model_;
    const std::vector<acc::Species>& species_;
    bool is_resumed_;
    std::vector<std::string> names_;
    std::vector<ParticleDataset> in_file_;
};

}  // namespace

ParticlePlan plan_particles(const Case& settings, acc::Model& model, acc::Workload& workload,
                            const std::optional<std::vector<ParticleDataset>>& resumed) {
    ParticlePlanner planner(settings, model, resumed);
    for (int species = 0; species < std::ssize(model.equations().species); ++species)
        workload.particles.push_back(planner.add(species));
    planner.warn_of_unused();
    return std::move(planner.plan);
}

}  // namespace larmor
