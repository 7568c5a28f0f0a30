#include "engine/resources/resources.hpp"

#include <algorithm>

#include "engine/storage/array_plan.hpp"

namespace larmor {

Resources::Resources(const Site& site, Communicator ranks, std::unique_ptr<Allreduce> allreduce,
                     Device& device, Functions loaded, const ResourceOptions& options)
    : site(site),
      ranks(std::move(ranks)),
      allreduce(std::move(allreduce)),
      device(device),
      functions(std::move(loaded)),
      main_stream(device.create_stream(Priority::normal)),
      arrays(arrays_needed(site.program), site.emitter.layout(), device, *main_stream),
      copier(functions.box_copy, site.emitter),
      staging(arrays, copier, device, *main_stream),
      timeline(options.trace) {
    for (const acc::Kernel& kernel : site.program.kernels) {
        Variant plain{site.emitter.plain_schedule(kernel), functions.kernels[kernels.size()]};
        kernels.emplace_back(kernel, std::move(plain), site, device, *main_stream, options.seed);
    }
    for (const acc::GhostFill& fill : site.program.ghost_fills) {
        ghost_kernels.emplace_back(fill, functions.ghost_fills[ghost_kernels.size()], site, device,
                                   *main_stream);
    }
    for (const auto& [channel, plan] : site.slides)
        sliders.try_emplace(channel, plan, site, device, functions.slide);
    if (const FilteredRings rings(site); !rings.rows.empty())
        ring_filter.emplace(rings, site, device, *main_stream, functions.ring_filter);
    for (const acc::MeanGroup& group : site.program.mean_groups) {
        mean_takers.emplace_back(group, site, device, *main_stream, functions);
    }
    const acc::Equations& equations = site.program.equations;
    const ParticleSite home{
        equations.geometry, site.decomposition,    this->ranks,    device,
        *main_stream,       arrays.layout().order, options.staged, options.seed};
    for (int species = 0; species < std::ssize(equations.species); ++species)
        particles.emplace_back(site.program, species, home, functions.particle_passes[species]);
    for (const ExchangePlan& plan : site.channels) {
        channels.emplace_back(plan, arrays.layout().precision, device, options.staged);
    }
}

Resources::~Resources() { device.set_progress({}); }

void Resources::connect(TransportKind transport) {
    for (int number = 0; HaloChannel & channel : channels)
        channel.connect(ranks, transport, number++);
    for (MeanTaker& taker : mean_takers) taker.connect(ranks);
    if (ranks.size() > 1) device.set_progress([this] { keep_mpi_moving(); });
}

Stream& Resources::stream_named(const std::string& name) {
    if (name == main) return *main_stream;
    std::unique_ptr<Stream>& stream = streams_[name];
    if (!stream) stream = device.create_stream(Priority::high);
    return *stream;
}

std::byte* Resources::some_table_of(acc::NodeId mean) const {
    for (std::size_t group = 0;; ++group) {
        const std::vector<acc::NodeId>& means = site.program.mean_groups.at(group).means;
        const auto found = std::ranges::find(means, mean);
        if (found != means.end())
            return mean_takers[group].table(static_cast<int>(found - means.begin()));
    }
}

void Resources::keep_mpi_moving() {
    for (HaloChannel& channel : channels) channel.make_progress();
    for (MeanTaker& taker : mean_takers) taker.make_progress();
    for (LoadedKernel& kernel : kernels) {
        if (Reducer* reducer = kernel.reducer()) reducer->make_progress();
    }
}

bool Resources::holds_sends() const {
    return std::ranges::any_of(
        channels, [](const HaloChannel& channel) { return channel.transport().holds_sends(); });
}

void Resources::finish() {
    main_stream->synchronize();
    for (const HaloChannel& channel : channels) channel.transport().finish_sends();
}

}  // namespace larmor
