#include "analysis/slicer.hpp"

namespace larmor {

Slicer::Slicer(const Selection& planes, const Decomposition& decomposition, const Team& team)
    : planes_(planes),
      own_cells_(planes.part_of(decomposition.box_of(team.ranks.rank())).cells()),
      gathered_cells_(team.ranks.is_root() ? planes.extent_in(decomposition.cells()).product() : 0),
      to_first_rank_(
          team, [&](int rank) { return Block{planes.part_of(decomposition.box_of(rank))}; },
          [&](int rank) {
              return Block{{{}, rank == 0 ? planes.extent_in(decomposition.cells()) : Int3{}}};
          }) {}

std::vector<double> Slicer::gather(CellValues& values, int value) {
    // Never empty, since MPI takes two null buffers for one and the same.
    const std::int64_t room = std::max({own_cells_, gathered_cells_, std::int64_t{1}});
    std::vector<double> cells(room), spare(room);
    values.read(value, planes_, cells);
    to_first_rank_.run(cells, spare);
    cells.resize(gathered_cells_);
    return cells;
}

}  // namespace larmor
