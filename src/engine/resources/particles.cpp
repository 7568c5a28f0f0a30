#include "engine/resources/particles.hpp"

#include <algorithm>

#include "comm/together.hpp"
#include "particles/identity_order.hpp"

namespace larmor {

SpeciesNeeds::SpeciesNeeds(const acc::Program& program, int species)
    : shape{program.equations.species[species].record_doubles()} {
    for (const acc::TaskList* list : program.lists()) {
        for (const acc::Task& task : list->tasks) {
            const std::optional<int> kernel = task.particle_kernel();
            if (!kernel || program.particle_kernels[*kernel].species != species) continue;
            const auto values = static_cast<int>(program.particle_kernels[*kernel].values.size());
            shape.values = std::max(shape.values, values);
            if (std::holds_alternative<acc::Deposit>(task.work))
                deposited = std::max(deposited, values);
        }
    }
}

std::int64_t SpeciesNeeds::bytes(std::int64_t total, const Decomposition& decomposition) const {
    return shape.bytes() * Swarm::usual_capacity(total, decomposition.ranks()) +
           ParticleSums::bytes_a_cell(deposited) * decomposition.largest_extent().product();
}

Particles::Particles(const acc::Program& program, int species, const ParticleSite& site,
                     std::shared_ptr<const Function> passes)
    : swarm(site, SpeciesNeeds(program, species).shape, std::move(passes)),
      migration(swarm),
      sums(swarm, SpeciesNeeds(program, species).deposited),
      species_(program.equations.species[species]) {}

void Particles::fill(std::int64_t total, const std::vector<ParticleArray>& stored) {
    const Communicator& ranks = swarm.site().ranks;
    const std::int64_t first = first_of_share(total, ranks.rank(), ranks.size());
    const std::int64_t share = first_of_share(total, ranks.rank() + 1, ranks.size()) - first,
                       record = swarm.shape().record;
    std::vector<double> records(share * record);
    for (std::int64_t i = 0; i < share; ++i) records[i * record] = static_cast<double>(first + i);
    for (const auto& [dataset, start, values] : stored) {
        const auto variable =
            std::ranges::find(species_.variables, dataset.name, &acc::ParticleVariable::name);
        if (dataset.species != species_.name || variable == species_.variables.end()) continue;
        const std::int64_t column = 1 + (variable - species_.variables.begin());
        for (std::int64_t i = 0; i < share; ++i)
            std::copy_n(&values[i * dataset.width], dataset.width, &records[i * record + column]);
    }
    swarm.assign(records, total);
    migration.forget_order();
}

std::vector<ParticleArray> Particles::arrays(std::int64_t count,
                                             const std::vector<ParticleDataset>& values) const {
    const Communicator& ranks = swarm.site().ranks;
    std::vector<ParticleDataset> datasets = datasets_of(species_, count);
    datasets.insert(datasets.end(), values.begin(), values.end());
    const std::int64_t own = 1 + std::ssize(species_.variables);
    std::int64_t width = 1;
    for (const ParticleDataset& dataset : datasets) width += dataset.width;

    std::vector<double> rows = together(ranks, [&] {
        std::vector<double> found(swarm.count() * width), column = swarm.records();
        for (std::int64_t i = 0; i < swarm.count(); ++i)
            std::copy_n(&column[i * swarm.shape().record], own, &found[i * width]);
        for (std::int64_t value = own; value < width; ++value) {
            column = swarm.values(static_cast<int>(value - own));
            for (std::int64_t i = 0; i < swarm.count(); ++i) found[i * width + value] = column[i];
        }
        return found;
    });
    rows = in_order_of_identity(std::move(rows), static_cast<int>(width), count, ranks);

    std::vector<ParticleArray> arrays;
    for (std::int64_t column = 1; const ParticleDataset& dataset : datasets) {
        ParticleArray& array = arrays.emplace_back(
            ParticleArray{dataset, first_of_share(count, ranks.rank(), ranks.size())});
        for (std::size_t row = 0; row < rows.size(); row += width)
            std::copy_n(&rows[row + column], dataset.width, std::back_inserter(array.values));
        column += dataset.width;
    }
    return arrays;
}

std::vector<ParticleDataset> datasets_of(const acc::Species& species, std::int64_t count) {
    std::vector<ParticleDataset> datasets;
    for (const acc::ParticleVariable& variable : species.variables) {
        if (variable.axis.value_or(0) == 0)
            datasets.push_back({species.name, variable.name, count, variable.axis ? 3 : 1});
    }
    return datasets;
}

}  // namespace larmor
