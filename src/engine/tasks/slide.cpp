// The halos of a shearing box are interpolated from strips. Those that the rank's own strips serve
// are filled at once, so that the inner update needn't wait, and the rest when the messages are in.

#include "engine/resources/resources.hpp"
#include "engine/tasks/planner.hpp"
#include "grid/regions.hpp"

namespace larmor {
namespace {

void add_interpolation(int channel, const std::vector<Slider::Part>& parts, bool waits,
                       Planner& planner) {
    if (parts.empty()) return;
    const SlidePlan& plan = planner.site.slides.at(channel);
    Operation operation{.name = "sheared halos",
                        .stream = waits ? planner.side_stream("shear") : Resources::main,
                        .launches = 1};
    std::vector<int> slots;
    for (const acc::FieldId field : plan.fields) {
        slots.push_back(planner.slot_of({field, acc::Copy::current}));
        for (const auto& [side, box] : parts) {
            operation.accesses.push_back(planner.cells({field, acc::Copy::current}, box).writing());
        }
    }
    for (const auto& [side, box] : parts) {
        Box read = box.moved(plan.to_strip.at(side));
        read.begin.y = 0;
        read.end.y = plan.strip_extent.y;
        operation.accesses.push_back({Access::Kind::strips, channel, read});
    }
    const acc::Moment moment = planner.task().moment;
    operation.enqueue = [=](Resources& resources, Stream& stream) {
        resources.sliders.at(channel).fill(stream, resources.arrays.in_slots(slots), parts,
                                           resources.host.time_of_state(moment));
    };
    planner.add(std::move(operation));
}

}  // namespace

void expand(const acc::SlideHalos& slide, Planner& planner) {
    const Site& site = planner.site;
    const int channel = site.channel_of(slide);
    add_transfers(channel, planner);

    const Int3 waiting = site.waiting_parts();
    std::vector<Slider::Part> early, late;
    for (int side = 0; side < 2; ++side) {
        const Box halo = site.slides.at(channel).halos.at(side);
        if (halo.empty()) continue;
        Box own = waiting.x > 1 ? Box{} : halo;
        if (!own.empty() && waiting.z > 1) own.begin.z = 0, own.end.z = site.cells().end.z;
        if (!own.empty()) early.push_back({side, own});
        for (const Box& rest : slabs_around(halo, own)) late.push_back({side, rest});
    }
    add_interpolation(channel, early, /*waits=*/false, planner);
    add_interpolation(channel, late, /*waits=*/true, planner);
}

}  // namespace larmor
