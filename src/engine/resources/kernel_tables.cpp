#include "engine/resources/kernel_tables.hpp"

#include "acc/emit/spelling.hpp"
#include "acc/ir/evaluate.hpp"
#include "acc/prelude/launch.hpp"
#include "device/upload.hpp"

namespace larmor {

KernelTables::KernelTables(const acc::Kernel& kernel, const Site& site, Device& device,
                           Stream& stream, std::array<bool, 3> wraps) {
    if (kernel.tables.empty()) return;
    const acc::Layout& layout = site.emitter.layout();
    const acc::Graph& graph = site.program.equations.graph;
    const acc::Evaluator tables(graph, kernel.tables);
    const Int3 first = site.owned().begin - Int3::all(acc::Layout::table_margin);

    const std::int64_t size = layout.table_size();
    std::vector<double> entries(kernel.tables.size() * size);
    for (std::int64_t entry = 0; entry < size; ++entry) {
        const auto index = [&](acc::NodeId, const acc::Node& leaf) {
            std::int64_t cell = first[leaf.id] + entry;
            if (wraps.at(leaf.id)) cell = prelude::periodic(cell, graph.cells()[leaf.id]);
            return static_cast<double>(cell + leaf.offset[leaf.id]);
        };
        for (std::int64_t table = 0; const double value : tables(index))
            entries[table++ * size + entry] = value;
    }

    const Precision precision = acc::arithmetic_of(kernel, layout);
    entries_ = precision == Precision::float64
                   ? uploaded(entries, device, stream)
                   : uploaded(std::vector<float>(entries.begin(), entries.end()), device, stream);
    first_entry_ = entries_.get() + acc::Layout::table_margin * bytes_of(precision);
}

}  // namespace larmor
