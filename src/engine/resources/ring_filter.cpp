#include "engine/resources/ring_filter.hpp"

#include <algorithm>

#include "acc/emit/ring_filter.hpp"
#include "acc/ir/poles.hpp"
#include "device/upload.hpp"

namespace larmor {
namespace {

std::vector<double> points_on_circle(std::int64_t cells) {
    std::vector<double> points;
    for (std::int64_t cell = 0; cell < cells; ++cell) {
        const double angle =
            2 * std::numbers::pi * static_cast<double>(cell) / static_cast<double>(cells);
        for (const acc::Op op : {acc::Op::cos, acc::Op::sin})
            points.push_back(acc::operation(op).evaluate({angle}));
    }
    return points;
}

}  // namespace

FilteredRings::FilteredRings(const Site& site) : width(site.cells().end.x) {
    for (const acc::Task& task : site.program.step.tasks) {
        if (const auto* filter = std::get_if<acc::FilterRings>(&task.work))
            fields = std::ssize(filter->fields);
    }
    if (fields == 0) return;

    const Int3 extent = site.cells().end;
    for (const auto [row, harmonics] : acc::filtered_rows(site.program.equations.geometry)) {
        const std::int64_t y = row - site.owned().begin.y, waves = 2 * harmonics + 1;
        if (y < 0 || y >= extent.y) continue;
        rows.push_back({y * site.emitter.layout().strides().y, static_cast<int>(all_waves),
                        static_cast<int>(waves)});
        all_waves += waves;
        most_waves = std::max(most_waves, waves);
        if (boxes.empty() || boxes.back().end.y != y) boxes.push_back({{0, y, 0}, extent});
        boxes.back().end.y = y + 1;
    }
}

RingFilter::RingFilter(FilteredRings rings, const Site& site, Device& device, Stream& stream,
                       std::shared_ptr<const Function> function)
    : rings_(std::move(rings)),
      site_(site),
      function_(std::move(function)),
      rows_(uploaded(rings_.rows, device, stream)),
      circle_(uploaded(points_on_circle(site.cells().end.z), device, stream)),
      amplitudes_(device.allocate(rings_.amplitude_bytes(), Memory::device)) {}

void RingFilter::apply(Stream& stream, std::span<std::byte* const> arrays) const {
    const std::int64_t cells = site_.cells().end.z;
    prelude::RingFilter filter{
        .rows = reinterpret_cast<const prelude::RingFilter::Row*>(rows_.get()),
        .circle = reinterpret_cast<const double*>(circle_.get()),
        .amplitudes = reinterpret_cast<double*>(amplitudes_.get()),
        .along_ring = site_.emitter.layout().strides().z,
        .all_waves = static_cast<int>(rings_.all_waves),
        .width = static_cast<int>(rings_.width),
        .cells = static_cast<int>(cells)};
    std::ranges::copy(arrays, filter.arrays);

    const auto launch = [&](std::int64_t items_a_ring) {
        stream.launch(*function_,
                      acc::ring_filter_shape(site_.emitter.target().backend, rings_.fields,
                                             std::ssize(rings_.rows), items_a_ring * rings_.width),
                      std::as_bytes(std::span(&filter, 1)));
    };
    launch(rings_.most_waves);
    filter.rebuilds = 1;
    if (site_.is_gpu()) launch(cells);
}

}  // namespace larmor
