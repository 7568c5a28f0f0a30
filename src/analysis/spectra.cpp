#include "analysis/spectra.hpp"

#include "analysis/exact_sums.hpp"
#include "comm/together.hpp"

namespace larmor {
namespace {

Pencils pencils_for(const Selection& selection, const Decomposition& decomposition) {
    return {selection.extent_in(decomposition.cells()), selection.axis, decomposition.ranks()};
}

int buffer_count(const SpectraRequest& request) {
    const auto is_square = [](const Product& product) { return product.left == product.right; };
    return std::ranges::all_of(request.products, is_square) ? 2 : 3;
}

std::int64_t buffer_doubles(const Selection& selection, const Decomposition& decomposition) {
    const Int3 brick =
        min_each(decomposition.largest_extent(), selection.extent_in(decomposition.cells()));
    return std::max(brick.product(), pencils_for(selection, decomposition).most_doubles());
}

}  // namespace

Spectra::Spectra(SpectraRequest request, const Geometry& grid, const Decomposition& decomposition,
                 const FftPlanner& planner, const Team& team)
    : request_(std::move(request)),
      team_(team),
      shells_(grid, request_.selection.axis),
      pencils_(pencils_for(request_.selection, decomposition)),
      fft_(
          pencils_,
          [&](int rank) { return Block{request_.selection.part_of(decomposition.box_of(rank))}; },
          planner, team),
      buffers_(buffer_count(request_)) {
    together(team.ranks, [&] {
        const std::int64_t doubles = buffer_doubles(request_.selection, decomposition);
        for (std::vector<double>& buffer : buffers_) buffer.resize(doubles);
    });
}

std::int64_t Spectra::bytes_needed(const SpectraRequest& request,
                                   const Decomposition& decomposition) {
    return 8 * buffer_doubles(request.selection, decomposition) * buffer_count(request);
}

std::vector<std::vector<double>> Spectra::compute(CellValues& values) {
    std::vector<std::vector<double>> spectra(request_.spectra, std::vector<double>(bins()));
    HeldModes held;
    for (const Product& product : request_.products) {
        held.hold(product, [&](int value, int slot) {
            values.read(value, request_.selection, buffers_[slot]);
            fft_.run(buffers_[slot], buffers_.back());
        });
        const std::vector<double> sums = shell_sums(buffers_[held.slot_of(product.left)].data(),
                                                    buffers_[held.slot_of(product.right)].data());
        const double factor = product.weight * shells_.normalisation();
        for (std::int64_t bin = 0; bin < bins(); ++bin) {
            spectra[product.spectrum][bin] += factor * sums[bin];
        }
    }
    return spectra;
}

std::int64_t Spectra::bins() const {
    return shells_.count() * std::max<std::int64_t>(1, std::ssize(request_.selection.planes));
}

std::vector<double> Spectra::shell_sums(const double* left, const double* right) const {
    const Block& block = fft_.modes();
    const std::int64_t length = block.row_length();
    const int along = block.order[0], halved = pencils_.axis(0);
    const std::optional<int> kept = request_.selection.axis;

    // A mode of the halved axis stands for its mirror image too, unless it is that image.
    const auto copies = [&](std::int64_t index) {
        return index == 0 || 2 * index == pencils_.cells()[halved] ? 1.0 : 2.0;
    };
    std::vector<double> squares, weights;
    for (std::int64_t i = 0; i < length; ++i) {
        squares.push_back(shells_.square(along, i));
        weights.push_back(along == halved ? copies(i) : 1);
    }

    return exact_sums(bins(), block.rows(), team_, [&](std::int64_t row, const auto& add) {
        const Int3 start = block.row_start(row);
        const double across =
            shells_.square(0, start.x) + shells_.square(1, start.y) + shells_.square(2, start.z);
        const double row_weight = copies(start[halved]);
        const std::int64_t first_bin = kept ? start[*kept] * shells_.count() : 0;
        const double *a = left + 2 * row * length, *b = right + 2 * row * length;
        for (std::int64_t i = 0; i < length; ++i) {
            add(first_bin + Shells::shell_of(across + squares[i]),
                row_weight * weights[i] * (a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1]));
        }
    });
}

}  // namespace larmor
