#include "analysis/structure.hpp"

#include <algorithm>

#include "comm/together.hpp"

namespace larmor {
namespace {

// The ranks that share a bundle of lines cut it across instead.
Box lines_of(const Decomposition& decomposition, int rank, int axis) {
    Box box = decomposition.box_of(rank);
    const int one = (axis + 1) % 3, other = (axis + 2) % 3;
    const int across = box.extent()[one] >= box.extent()[other] ? one : other;
    const std::int64_t part = decomposition.position_of(rank)[axis],
                       parts = decomposition.parts()[axis];
    const std::int64_t start = box.begin[across], width = box.extent()[across];
    box.begin[across] = start + width * part / parts;
    box.end[across] = start + width * (part + 1) / parts;
    box.begin[axis] = 0;
    box.end[axis] = decomposition.cells()[axis];
    return box;
}

std::int64_t room_for_lines(const Decomposition& decomposition) {
    const Int3 extent = decomposition.largest_extent();
    std::int64_t room = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t one = extent[(axis + 1) % 3], other = extent[(axis + 2) % 3];
        const std::int64_t parts = decomposition.parts()[axis];
        room =
            std::max(room, decomposition.cells()[axis] * std::max(divide_up(one, parts) * other,
                                                                  one * divide_up(other, parts)));
    }
    return std::max(room, extent.product());
}

std::int64_t sums_along_an_axis(const StructureRequest& request) {
    std::int64_t most = 0;
    for (const std::vector<int>& separations : request.separations)
        most = std::max(most, 2 * std::ssize(request.orders) * std::ssize(separations));
    return most;
}

}  // namespace

StructureFunctions::StructureFunctions(StructureRequest request, const Geometry& grid,
                                       const Decomposition& decomposition, const Team& team)
    : request_(std::move(request)),
      grid_(grid),
      team_(team),
      copier_(team),
      sums_(team, {1, sums_along_an_axis(request_)}) {
    for (int axis = 0; axis < 3; ++axis) {
        if (request_.separations.at(axis).empty()) continue;
        const auto before = [&](int rank) { return Block{decomposition.box_of(rank)}; };
        const auto after = [&](int rank) { return Block{lines_of(decomposition, rank, axis)}; };
        lines_.push_back({axis, after(team.ranks.rank()), {team, copier_, before, after}});
        staging_doubles_ = std::max(staging_doubles_, lines_.back().gathering.staging_doubles());
    }
    together(team.ranks, [&] {
        data_ = team.allocate(8 * room_for_lines(decomposition), Memory::device);
        spare_ = team.allocate(8 * room_for_lines(decomposition), Memory::device);
        if (staging_doubles_ > 0) staging_ = team.allocate(8 * staging_doubles_, Memory::host);
    });
}

MemoryUse StructureFunctions::memory(const StructureRequest& request,
                                     const Decomposition& decomposition, bool stages) {
    const std::int64_t arrays = 16 * room_for_lines(decomposition);
    MemoryUse use =
        ExactSums<prelude::IncrementTerms>::memory({1, sums_along_an_axis(request)}, stages);
    return use += {arrays, stages ? arrays : 0};
}

std::vector<std::vector<double>> StructureFunctions::compute(CellValues& values, int value) {
    std::vector<std::vector<double>> means;
    for (const Lines& lines : lines_) {
        auto *data = reinterpret_cast<double*>(data_.get()),
             *spare = reinterpret_cast<double*>(spare_.get());
        values.pack(value, {}, copier_, data);
        lines.gathering.run(data, spare,
                            std::span(reinterpret_cast<double*>(staging_.get()), staging_doubles_));
        std::ranges::move(means_along(lines, data), std::back_inserter(means));
    }
    return means;
}

std::array<std::vector<double>, 2> StructureFunctions::means_along(const Lines& lines,
                                                                   const double* cells) {
    const int axis = lines.axis, length = static_cast<int>(grid_.cells[axis]);
    const bool wraps = grid_.periodic.at(axis) && !(axis == 0 && grid_.slides());
    const std::vector<int>& separations = request_.separations.at(axis);
    prelude::IncrementTerms terms{.cells = cells, .axis = axis, .length = length};
    for (int along = 0; along < 3; ++along) {
        terms.stride[along] = lines.own.strides()[along];
        terms.extent[along] = static_cast<int>(lines.own.box.extent()[along]);
    }
    for (const int shift : separations) {
        terms.shift = shift;
        terms.extent[axis] = wraps ? length : length - shift;
        std::vector<prelude::IncrementTerms> powers;
        for (const int order : request_.orders) {
            terms.order = order;
            powers.push_back(terms);
            if (order % 2 == 1) powers.emplace_back(terms).is_signed = true;
        }
        sums_.add(powers, 1);
    }

    const std::vector<std::vector<double>> sums = sums_.take();
    const std::vector<double> blank(request_.orders.size() * separations.size());
    std::array means{blank, blank};
    auto sum = sums.begin();
    for (std::size_t l = 0; l < separations.size(); ++l) {
        const std::int64_t pairs =
            grid_.cells.product() / length * (wraps ? length : length - separations[l]);
        for (std::size_t entry = l; const int order : request_.orders) {
            means[0][entry] = sum->front() / static_cast<double>(pairs);
            sum += order % 2;
            means[1][entry] = sum++->front() / static_cast<double>(pairs);
            entry += separations.size();
        }
    }
    return means;
}

}  // namespace larmor
