#include "engine/tasks/planner.hpp"

#include "engine/resources/resources.hpp"

namespace larmor {

KernelInputs KernelBinding::inputs(const Resources& resources) const {
    KernelInputs found{resources.arrays.in_slots(slots), resources.host.leaf_values(moment)};
    for (const auto [group, index] : means)
        found.means.push_back(resources.mean_takers[group].table(index));
    return found;
}

Planner::Planner(const Site& site, const acc::TaskList& list, const ListOptions& options)
    : site(site), options(options), list_(list), plan_{plan_arrays(site.program, list)} {}

// A list starts from the main stream, and ends by joining it.
ListPlan Planner::run() && {
    const auto mark = [&](Access::Kind kind) {
        plan_.operations.push_back({.stream = Resources::main,
                                    .accesses = {Access{kind}.writing()},
                                    .enqueue = [](Resources&, Stream&) {}});
    };
    mark(Access::Kind::earlier_lists);
    for (; task_number_ < list_.tasks.size(); ++task_number_) {
        std::visit([&](const auto& work) { expand(work, *this); }, task().work);
    }
    mark(Access::Kind::this_list);
    derive_order(plan_.operations);
    return std::move(plan_);
}

int Planner::slot_of(acc::Array array) const {
    const acc::Task& own = task();
    return plan_.arrays.slot_of.at((own.reads.contains(array) ? own.reads : own.writes).at(array));
}

KernelBinding Planner::binding(const acc::Kernel& kernel) const {
    KernelBinding found{.moment = task().moment};
    for (const acc::Array array : kernel.arrays()) found.slots.push_back(slot_of(array));
    for (const acc::NodeId mean : kernel.means) found.means.push_back(latest_means.at(mean));
    return found;
}

std::vector<Access> Planner::results_needed() const {
    std::vector<Access> accesses;
    for (const acc::NodeId node : task().needs) accesses.push_back({Access::Kind::result, node});
    return accesses;
}

std::vector<Access> Planner::results_given() const {
    std::vector<Access> accesses;
    for (const acc::NodeId node : task().gives) {
        accesses.push_back(Access{Access::Kind::result, node}.writing());
    }
    return accesses;
}

std::vector<Access> Planner::stencil_reads(const acc::Footprint& footprint, const Box& box) const {
    std::vector<Access> accesses;
    for (const auto& [array, version] : task().reads) {
        accesses.push_back(cells(array, box));
        if (array.copy != acc::Copy::current) continue;
        for (const auto& [direction, depth] : footprint.at(array.field)) {
            accesses.push_back(cells(array, segment_of(box, direction, depth)));
        }
    }
    return accesses;
}

std::string Planner::side_stream(std::string own) const {
    return options.streams == StreamSchedule::segment ? std::move(own) : "halos";
}

void Planner::add(Operation operation) {
    operation.accesses.push_back({Access::Kind::this_list});
    if (!operation.is_on_host()) operation.accesses.push_back({Access::Kind::earlier_lists});
    plan_.operations.push_back(std::move(operation));
}

void Planner::add_blocking(Operation operation) {
    if (site.decomposition.ranks() > 1) {
        add({.accesses = {Access{Access::Kind::this_list}.writing()},
             .attempt = [](Resources& resources) { return !resources.holds_sends(); }});
        operation.accesses.push_back(Access{Access::Kind::collectives}.writing());
        awaits_messages = false;
    }
    add(std::move(operation));
}

void Planner::wrap_rows() {
    const acc::Layout& layout = site.emitter.layout();
    if (!layout.rows_wrapped || layout.halo.x == 0) return;
    struct Image {
        int slot;
        Box halo;
        Int3 source;
    };
    std::vector<Image> images;
    Operation operation{.name = "periodic wrap", .stream = Resources::main};
    for (const auto& [array, version] : task().writes) {
        for (const int side : {-1, 1}) {
            const Int3 direction = layout.order.turned_back(Int3{side, 0, 0});
            const Box halo = segment_of(site.cells(), direction, layout.halo_in_grid());
            const Box source = halo.moved(-direction * site.cells().end);
            images.push_back({slot_of(array), halo, source.begin});
            operation.accesses.insert(operation.accesses.end(),
                                      {cells(array, source), cells(array, halo).writing()});
        }
    }
    operation.launches = BoxCopier::launches_for(images.size());
    operation.enqueue = [images](Resources& resources, Stream& stream) {
        const Arrays& arrays = resources.arrays;
        std::vector<BoxCopy> copies;
        copies.reserve(images.size());
        for (const auto& [slot, halo, source] : images)
            copies.push_back({arrays.at(arrays.in_slot(slot), halo.begin),
                              arrays.at(arrays.in_slot(slot), source), halo.extent()});
        resources.copier.copy(stream, copies);
    };
    add(std::move(operation));
}

ListPlan plan_list(const Site& site, const acc::TaskList& list, const ListOptions& options) {
    return Planner(site, list, options).run();
}

}  // namespace larmor
