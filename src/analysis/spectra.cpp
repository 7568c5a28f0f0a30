#include "analysis/spectra.hpp"

#include <utility>
#include "comm/together.hpp"

namespace larmor {
namespace {

Pencils pencils_for(const Selection& selection, const Geometry& grid,
                    const Decomposition& decomposition) {
    return {selection.extent_in(decomposition.cells()), selection.axis, decomposition.ranks(),
            has_sheared_modes(grid, selection.axis)};
}

int array_count(const SpectraRequest& request) {
    const auto is_square = [](const Product& product) { return product.left == product.right; };
    return std::ranges::all_of(request.products, is_square) ? 2 : 3;
}

std::int64_t bins_for(const SpectraRequest& request, const Shells& shells) {
    return shells.count() * std::max<std::int64_t>(1, std::ssize(request.selection.planes));
}

}  // namespace

Spectra::Spectra(SpectraRequest request, const Geometry& grid, const Decomposition& decomposition,
                 const FftPlanner& planner, const Team& team)
    : request_(std::move(request)),
      grid_(grid),
      shells_(grid, request_.selection.axis),
      bins_(bins_for(request_, shells_)),
      pencils_(pencils_for(request_.selection, grid, decomposition)),
      copier_(team),
      fft_(
          pencils_,
          [&](int rank) { return Block{request_.selection.part_of(decomposition.box_of(rank))}; },
          planner, team),
      sums_(team, {bins_, bins_ * std::ssize(request_.products)}) {
    if (has_sheared_modes(grid, request_.selection.axis)) twister_.emplace(pencils_, team);
    together(team.ranks, [&] {
        const std::int64_t bytes = array_bytes(request_.selection, grid, decomposition);
        for (int i = 0; i < array_count(request_); ++i) {
            buffers_.push_back(team.allocate(bytes, Memory::device));
            arrays_.push_back(reinterpret_cast<double*>(buffers_.back().get()));
        }
    });
}

std::int64_t Spectra::array_bytes(const Selection& selection, const Geometry& grid,
                                  const Decomposition& decomposition) {
    const Int3 brick =
        min_each(decomposition.largest_extent(), selection.extent_in(decomposition.cells()));
    return 8 *
           std::max(brick.product(), pencils_for(selection, grid, decomposition).most_doubles());
}

MemoryUse Spectra::memory(const SpectraRequest& request, const Geometry& grid,
                          const Decomposition& decomposition, bool on_gpu) {
    const std::int64_t bins = bins_for(request, Shells(grid, request.selection.axis));
    const std::int64_t all_bins = bins * std::ssize(request.products);
    MemoryUse use = ExactSums<prelude::ShellTerms>::memory({bins, all_bins}, on_gpu);
    return use += {array_count(request) * array_bytes(request.selection, grid, decomposition),
                   8 * all_bins};
}

std::vector<std::vector<double>> Spectra::compute(CellValues& values) {
    HeldModes held;
    const double skew = grid_.shear_offset(values.time()) / grid_.size[1];
    const auto twist = [&](double* modes) {
        if (twister_) twister_->twist(modes, {skew});
    };
    for (const Product& product : request_.products) {
        held.hold(product, [&](int value, int slot) {
            values.pack(value, request_.selection, copier_, arrays_[slot]);
            fft_.forward(arrays_[slot], arrays_.back(), twist);
        });
        const prelude::ShellTerms terms = terms_of(arrays_[held.slot_of(product.left)],
                                                   arrays_[held.slot_of(product.right)], skew);
        sums_.add({&terms, 1}, bins_);
    }

    std::vector<std::vector<double>> spectra(request_.spectra, std::vector<double>(bins_));
    for (auto product = request_.products.begin(); const std::vector<double>& sums : sums_.take()) {
        const double factor = product->weight * shells_.normalisation();
        for (std::int64_t bin = 0; bin < bins_; ++bin) {
            spectra[product->spectrum][bin] += factor * sums[bin];
        }
        ++product;
    }
    return spectra;
}

prelude::ShellTerms Spectra::terms_of(const double* left, const double* right, double skew) const {
    const Block& block = fft_.modes();
    const auto cells_x = static_cast<double>(grid_.cells.x);
    prelude::ShellTerms terms{.left = reinterpret_cast<const prelude::ComplexNumber*>(left),
                              .right = reinterpret_cast<const prelude::ComplexNumber*>(right)};
    for (int i = 0; const int axis : block.order) {
        terms.axis[i] = {.step = shells_.step(axis),
                         .bin_stride = axis == request_.selection.axis ? shells_.count() : 0,
                         .first = static_cast<int>(block.box.begin[axis]),
                         .cells = static_cast<int>(pencils_.cells()[axis]),
                         .halved = axis == pencils_.axis(0)};
        if (twister_ && axis == 1) terms.axis[i].skew = skew / cells_x;
        if (twister_ && axis == 0) {
            terms.axis[i].skew = 1 / cells_x;
            terms.sheared_span = std::exchange(terms.axis[i].step, 0) * cells_x;
        }
        terms.extent[i++] = static_cast<int>(block.box.extent()[axis]);
    }
    return terms;
}

}  // namespace larmor
