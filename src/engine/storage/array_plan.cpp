#include "engine/storage/array_plan.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace larmor {
namespace {

// The last task that reads or replaces each version. The final ones have none.
std::map<acc::Version, std::size_t> last_uses(const acc::TaskList& list) {
    std::map<acc::Version, std::size_t> last;
    for (std::size_t i = 0; i < list.tasks.size(); ++i) {
        for (const auto& [array, version] : list.tasks[i].reads) {
            if (last.contains(version)) last[version] = i;
        }
        for (const auto& [array, version] : list.tasks[i].writes) {
            if (array.copy == acc::Copy::next) last[{version.field, version.number - 1}] = i;
        }
    }
    return last;
}

// A list may use their arrays as spares.
std::set<acc::FieldId> idle_aux_fields(const acc::Program& program, const acc::TaskList& list) {
    std::set<acc::FieldId> idle;
    for (acc::FieldId id = 0; id < std::ssize(program.equations.fields); ++id) {
        if (program.equations.fields[id].is_aux()) idle.insert(id);
    }
    for (const acc::Task& task : list.tasks) {
        for (const auto* used : {&task.reads, &task.writes}) {
            for (const auto& [array, version] : *used) idle.erase(array.field);
        }
    }
    return idle;
}

}  // namespace

ArrayPlan plan_arrays(const acc::Program& program, const acc::TaskList& list) {
    ArrayPlan plan;
    std::vector<std::optional<acc::Version>> held;  // by slot
    const auto place = [&](acc::Version version, std::size_t slot) {
        held.resize(std::max(held.size(), slot + 1));
        held[slot] = version;
        plan.slot_of[version] = static_cast<int>(slot);
        plan.final_slots.resize(std::max<std::size_t>(plan.final_slots.size(), version.field + 1));
        plan.final_slots[version.field] = static_cast<int>(slot);
    };
    const std::set<acc::FieldId> idle = idle_aux_fields(program, list);
    for (acc::FieldId field = 0; field < std::ssize(program.equations.fields); ++field) {
        place({field, 0}, field);
        if (idle.contains(field)) held[field].reset();
    }

    const std::map<acc::Version, std::size_t> last_use = last_uses(list);
    for (std::size_t i = 0; i < list.tasks.size(); ++i) {
        const acc::Task& task = list.tasks[i];
        for (const auto& [array, version] : task.writes) {
            if (task.reads.contains(array)) {
                place(version, plan.slot_of.at(task.reads.at(array)));
            } else if (array.copy == acc::Copy::current) {
                place(version, plan.final_slots[array.field]);
            } else {
                place(version,
                      std::ranges::find(held, std::optional<acc::Version>()) - held.begin());
            }
        }
        for (std::optional<acc::Version>& version : held) {
            if (version && last_use.contains(*version) && last_use.at(*version) == i)
                version.reset();
        }
    }
    plan.slots = static_cast<int>(std::max(held.size(), plan.final_slots.size()));
    for (const acc::FieldId field : idle) plan.final_slots[field] = -1;
    for (int slot = 0; const acc::FieldId field : idle) {
        while (std::ranges::count(plan.final_slots, slot) > 0) ++slot;
        plan.final_slots[field] = slot;
    }
    return plan;
}

int arrays_needed(const acc::Program& program) {
    int most = 0;
    for (const acc::TaskList* list : program.lists()) {
        most = std::max(most, plan_arrays(program, *list).slots);
    }
    return most;
}

}  // namespace larmor
