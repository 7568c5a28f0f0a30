#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/resources/functions.hpp"
#include "engine/resources/ghost_kernel.hpp"
#include "engine/resources/halo_channel.hpp"
#include "engine/resources/mean_taker.hpp"
#include "engine/resources/particles.hpp"
#include "engine/resources/ring_filter.hpp"
#include "engine/resources/slider.hpp"
#include "engine/storage/staging.hpp"
#include "spectral/solver.hpp"

namespace larmor {

struct ResourceOptions {
    std::uint64_t seed = 1;
    bool staged = false;  // see HaloChannel
    bool trace = false;
};

// What one rank's operations work with. While it is connected, every wait for the device keeps MPI
// moving.
class Resources {
public:
    // The site and the device outlive it.
    Resources(const Site& site, Communicator ranks, std::unique_ptr<Allreduce> allreduce,
              Device& device, Functions loaded, const ResourceOptions& options);
    Resources(const Resources&) = delete;
    Resources& operator=(const Resources&) = delete;
    ~Resources();

    // Before anything runs. Collective, unlike the constructor, which may fail on one rank.
    void connect(TransportKind transport);

    static constexpr const char* main = "main";
    // Made on first use. All but the main one have a high priority.
    Stream& stream_named(const std::string& name);

    // For a trial, which needs no particular values.
    std::byte* some_table_of(acc::NodeId mean) const;

    void keep_mpi_moving();  // never blocks
    // While a send moves only when its transport is called, this rank may not block on another.
    bool holds_sends() const;
    // Waits until the device is idle and MPI is done with every buffer.
    void finish();

    const Site& site;
    Communicator ranks;
    std::unique_ptr<Allreduce> allreduce;
    Device& device;
    Functions functions;
    std::unique_ptr<Stream> main_stream;  // all others join it at the end of a list
    Arrays arrays;
    BoxCopier copier;
    Staging staging;
    Timeline timeline;
    std::vector<LoadedKernel> kernels;
    std::vector<GhostKernel> ghost_kernels;
    std::vector<HaloChannel> channels;
    std::map<int, Slider> sliders;          // by channel
    std::optional<RingFilter> ring_filter;  // on a rank near a pole
    std::vector<MeanTaker> mean_takers;
    std::optional<Solver> solver;     // if the program has solves
    std::deque<Particles> particles;  // by species
    HostState host;

private:
    std::map<std::string, std::unique_ptr<Stream>> streams_;
};

}  // namespace larmor
