#pragma once

#include <memory>
#include <span>
#include <vector>

#include "acc/prelude/particle_passes.hpp"
#include "base/axis_order.hpp"
#include "base/geometry.hpp"
#include "comm/communicator.hpp"
#include "device/device.hpp"
#include "grid/decomposition.hpp"

namespace larmor {

// Where one rank keeps its particles. What it refers to outlives all that is made with it.
struct ParticleSite {
    const Geometry& grid;
    const Decomposition& decomposition;
    Communicator ranks;
    Device& device;
    Stream& stream;       // all work is queued here
    AxisOrder order;      // of the fields in memory
    bool staged = false;  // MPI can't be given the device's memory
    std::uint64_t seed = 1;

    Box owned() const { return decomposition.box_of(ranks.rank()); }
};

// The doubles that each particle takes: in its record, and for what kernels work out.
struct SwarmShape {
    int record = 4, values = 0;

    std::int64_t bytes() const { return 8 * (2 * std::int64_t{record} + values + 1); }
};

// One rank's particles of one species, in device memory and in any order. Nothing is collective.
class Swarm {
public:
    using Pass = prelude::ParticlePass;

    // `passes` is compiled from acc::particle_pass_source.
    Swarm(ParticleSite site, SwarmShape shape, std::shared_ptr<const Function> passes);

    // The room that a rank starts with.
    static std::int64_t usual_capacity(std::int64_t total, int ranks);

    const ParticleSite& site() const { return site_; }
    const SwarmShape& shape() const { return shape_; }
    std::int64_t count() const { return count_; }
    std::int64_t capacity() const { return capacity_; }
    std::int64_t total() const { return total_; }  // on all ranks

    // Replaces this rank's records, and says how many all ranks now have.
    void assign(std::span<const double> records, std::int64_t total);

    // These wait for the device.
    std::vector<double> records() const;
    std::vector<double> values(int number) const;

    // Throws std::runtime_error if there is no room, and then changes nothing.
    void reserve(std::int64_t capacity);

    // A sort fills the spare records, which then become the records.
    double* own_records() const { return reinterpret_cast<double*>(room_.records.get()); }
    double* spare_records() const { return reinterpret_cast<double*>(room_.spare.get()); }
    void take_spare_records() { std::swap(room_.records, room_.spare); }
    void set_count(std::int64_t count) { count_ = count; }

    // For a step that may be taken again. False if there is no room.
    bool save();
    void restore();
    void drop_saved() { saved_.reset(); }

    // Of a function from acc::particle_kernel_source.
    void run(const Function& kernel, double time, std::span<std::byte* const> fields,
             std::span<const double> scalars) const;

    // The arguments of a pass, as far as the swarm knows them.
    Pass pass(double time) const;
    void run(Pass pass, Pass::Kind kind, std::int64_t items) const;

private:
    struct Room {
        Buffer records, spare, values, places;
    };

    void tabulate_grid();
    std::int64_t workers_for(std::int64_t items) const;
    std::vector<double> download(const std::byte* start, std::int64_t doubles) const;

    ParticleSite site_;
    SwarmShape shape_;
    std::shared_ptr<const Function> passes_;
    std::vector<Buffer> tables_;
    Pass fixed_{};
    Room room_;
    std::int64_t count_ = 0, capacity_ = 0, total_ = 0;
    Buffer saved_;
    std::int64_t saved_count_ = 0;
};

}  // namespace larmor
