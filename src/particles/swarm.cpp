#include "particles/swarm.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "acc/emit/particles.hpp"
#include "device/upload.hpp"

namespace larmor {
namespace {

constexpr std::int64_t most_particles_on_a_rank = std::numeric_limits<std::uint32_t>::max();
constexpr std::int64_t least_items_of_a_thread = 4096;

// Beyond a wall the centres are mirrored, as the plain ghost cells are.
std::vector<double> centres_with_margins(const Geometry& grid, int axis) {
    constexpr int margin = prelude::ParticleLaunch::margin;
    const std::int64_t cells = grid.cells[axis];
    const double origin = grid.origin.at(axis), size = grid.size.at(axis);
    std::vector<double> centres;
    for (std::int64_t cell = -margin; cell < cells + margin; ++cell) {
        const std::int64_t turns = (cell + margin * cells) / cells - margin,
                           rest = cell - turns * cells;
        const bool is_mirrored = !grid.periodic.at(axis) && turns % 2 != 0;
        const double image = is_mirrored ? 2 * origin + size - grid.centre(axis, cells - 1 - rest)
                                         : grid.centre(axis, rest);
        centres.push_back(image + static_cast<double>(turns) * size);
    }
    return centres;
}

}  // namespace

Swarm::Swarm(ParticleSite site, SwarmShape shape, std::shared_ptr<const Function> passes)
    : site_(std::move(site)), shape_(shape), passes_(std::move(passes)) {
    tabulate_grid();
    reserve(1);
}

void Swarm::tabulate_grid() {
    const auto table = [&]<class T>(const std::vector<T>& values) {
        return reinterpret_cast<const T*>(
            tables_.emplace_back(uploaded(values, site_.device, site_.stream)).get());
    };
    const Decomposition& split = site_.decomposition;
    const Box owned = site_.owned();
    const Int3 part_strides = AxisOrder{}.packed_strides(split.parts());
    fixed_.launch.seed = site_.seed;
    for (int axis = 0; axis < 3; ++axis) {
        fixed_.launch.first[axis] = static_cast<int>(owned.begin[axis]);
        fixed_.launch.extent[axis] = static_cast<int>(owned.extent()[axis]);
        fixed_.cell_strides[axis] =
            static_cast<int>(site_.order.packed_strides(owned.extent())[axis]);
        if (site_.grid.stretched.at(axis))
            fixed_.launch.centres[axis] =
                table(centres_with_margins(site_.grid, axis)) + prelude::ParticleLaunch::margin;
        std::vector<int> parts;
        for (Int3 cell; cell[axis] < split.cells()[axis]; ++cell[axis])
            parts.push_back(
                static_cast<int>(split.position_holding(cell)[axis] * part_strides[axis]));
        fixed_.parts[axis] = table(parts);
    }
    std::vector<int> ranks(split.ranks());
    for (int rank = 0; rank < split.ranks(); ++rank)
        ranks[dot(split.position_of(rank), part_strides)] = rank;
    fixed_.ranks = table(ranks);
}

std::int64_t Swarm::usual_capacity(std::int64_t total, int ranks) {
    return std::min(total, divide_up(total, ranks) * 3 / 2 + 1024);
}

void Swarm::assign(std::span<const double> records, std::int64_t total) {
    count_ = 0;
    total_ = total;
    reserve(usual_capacity(total, site_.ranks.size()));
    if (records.empty()) return;
    const auto bytes = static_cast<std::int64_t>(records.size_bytes());
    const Buffer staged = site_.device.allocate(bytes, Memory::host);
    std::memcpy(staged.get(), records.data(), bytes);
    site_.stream.copy(room_.records.get(), staged.get(), bytes);
    site_.stream.synchronize();
    count_ = std::ssize(records) / shape_.record;
}

std::vector<double> Swarm::download(const std::byte* start, std::int64_t doubles) const {
    if (doubles == 0) return {};
    const Buffer staged = site_.device.allocate(8 * doubles, Memory::host);
    site_.stream.copy(staged.get(), start, 8 * doubles);
    site_.stream.synchronize();
    const auto* first = reinterpret_cast<const double*>(staged.get());
    return {first, first + doubles};
}

std::vector<double> Swarm::records() const {
    return download(room_.records.get(), count_ * shape_.record);
}

std::vector<double> Swarm::values(int number) const {
    return download(room_.values.get() + 8 * capacity_ * number, count_);
}

void Swarm::reserve(std::int64_t capacity) {
    if (capacity <= capacity_) return;
    if (capacity > most_particles_on_a_rank)
        throw std::runtime_error("a rank can hold at most 2^32 particles of a species");
    const auto allocate = [&](std::int64_t doubles) {
        return site_.device.allocate(8 * doubles * capacity, Memory::device);
    };
    Room larger{allocate(shape_.record), allocate(shape_.record),
                allocate(std::max(shape_.values, 1)), allocate(1)};
    if (count_ > 0)
        site_.stream.copy(larger.records.get(), room_.records.get(), 8 * count_ * shape_.record);
    site_.stream.synchronize();
    room_ = std::move(larger);
    capacity_ = capacity;
}

bool Swarm::save() {
    try {
        if (!saved_ || saved_count_ != count_) {
            site_.stream.synchronize();
            saved_.reset();
            saved_ = site_.device.allocate(8 * (count_ + 1) * shape_.record, Memory::device);
        }
    } catch (const std::runtime_error&) {
        return false;
    }
    saved_count_ = count_;
    if (count_ > 0)
        site_.stream.copy(saved_.get(), room_.records.get(), 8 * count_ * shape_.record);
    return true;
}

void Swarm::restore() {
    count_ = saved_count_;
    if (count_ > 0)
        site_.stream.copy(room_.records.get(), saved_.get(), 8 * count_ * shape_.record);
}

Swarm::Pass Swarm::pass(double time) const {
    Pass pass = fixed_;
    pass.launch.records = own_records();
    pass.launch.values = reinterpret_cast<double*>(room_.values.get());
    pass.launch.count = count_;
    pass.launch.capacity = capacity_;
    pass.launch.total = total_;
    pass.launch.shear_offset = site_.grid.shear_offset(time);
    pass.places = reinterpret_cast<prelude::u32*>(room_.places.get());
    return pass;
}

std::int64_t Swarm::workers_for(std::int64_t items) const {
    const acc::Target& target = site_.device.target();
    if (target.backend != acc::Backend::cpu) return items;
    return std::min<std::int64_t>(target.threads, divide_up(items, least_items_of_a_thread));
}

void Swarm::run(const Function& kernel, double time, std::span<std::byte* const> fields,
                std::span<const double> scalars) const {
    if (count_ == 0) return;
    prelude::ParticleLaunch launch = pass(time).launch;
    launch.workers = workers_for(count_);
    std::vector<std::byte> arguments;
    for (const auto part : {std::as_bytes(std::span<const prelude::ParticleLaunch>(&launch, 1)),
                            std::as_bytes(fields), std::as_bytes(scalars)})
        arguments.insert(arguments.end(), part.begin(), part.end());
    site_.stream.launch(kernel, acc::particle_shape(site_.device.target().backend, launch.workers),
                        arguments);
}

void Swarm::run(Pass pass, Pass::Kind kind, std::int64_t items) const {
    constexpr std::int64_t most_summing_workers = 1 << 15;  // each ends with atomics on one word
    if (items == 0) return;
    const bool sums = kind == Pass::Kind::find_largest || kind == Pass::Kind::add_up;
    pass.kind = kind;
    pass.items = items;
    pass.launch.workers =
        sums ? std::min(workers_for(items), most_summing_workers) : workers_for(items);
    site_.stream.launch(*passes_,
                        acc::particle_shape(site_.device.target().backend, pass.launch.workers),
                        std::as_bytes(std::span(&pass, 1)));
}

}  // namespace larmor
