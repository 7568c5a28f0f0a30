#include "acc/emit/cuda/schedules.hpp"

#include <array>

#include "acc/emit/cuda/slab.hpp"

namespace larmor::acc {
namespace {

constexpr std::int64_t warp_threads = 32;
constexpr std::int64_t all_banks_bytes = 128;

struct Recipe {
    Int3 threads;
    int cells = 1;
    int slabs = 1;  // that a block marches through
    bool staged = false;
    int resident = 0;
};

constexpr Recipe plain_recipe{.threads = {32, 4, 2}};

// A sum ends with many shuffles and atomics, so its threads take a run of cells each.
constexpr Recipe summing_recipe{.threads = {32, 4, 1}, .slabs = 16};

// docs/gpu-kernels.md gives the reasons for these and for their order.
constexpr std::array recipes{
    Recipe{.threads = {16, 8, 2}, .cells = 3, .slabs = 4, .staged = true, .resident = 1},
    Recipe{.threads = {16, 8, 3}, .cells = 2, .slabs = 4, .staged = true, .resident = 1},
    Recipe{.threads = {32, 4, 1}, .cells = 2, .resident = 3},
    Recipe{.threads = {16, 8, 4}, .cells = 2, .staged = true, .resident = 1},
    Recipe{.threads = {16, 8, 2}, .cells = 2, .staged = true, .resident = 2},
    Recipe{.threads = {16, 8, 2}, .cells = 4, .staged = true, .resident = 1},
    Recipe{.threads = {32, 8, 2}, .slabs = 8, .resident = 1},
    Recipe{.threads = {32, 8, 1}, .cells = 3, .resident = 1},
    Recipe{.threads = {32, 8, 1}, .cells = 4, .resident = 1},
    Recipe{.threads = {16, 8, 4}, .slabs = 8, .staged = true, .resident = 1},
    Recipe{.threads = {32, 8, 1}, .staged = true, .resident = 2},
};

Schedule schedule_from(const Recipe& recipe, Precision precision) {
    Int3 threads = recipe.threads;
    // A narrower row would share banks with the next, which the same warp reads.
    if (threads.x * bytes_of(precision) < all_banks_bytes) threads.x *= 2;
    return {.tile = threads * Int3{1, 1, std::int64_t{recipe.cells} * recipe.slabs},
            .threads = threads,
            .cells = recipe.cells,
            .staged = recipe.staged,
            .resident = recipe.resident};
}

// Threads that a thin box can't use along one axis go to the others, x first.
Int3 threads_fitted(const Schedule& schedule, Int3 extent) {
    Int3 threads = schedule.threads;
    const Int3 wanted = divide_up(extent, {1, 1, schedule.tile.z / threads.z});
    const Int3 most{table_entries, table_entries, table_entries / schedule.cells};
    for (int axis = 0; axis < 3; ++axis) {
        while (threads[axis] >= 2 * wanted[axis]) threads[axis] /= 2;
    }
    for (int axis = 0; axis < 3; ++axis) {
        while (threads.product() < schedule.threads.product() && threads[axis] < wanted[axis] &&
               2 * threads[axis] <= most[axis]) {
            threads[axis] *= 2;
        }
    }
    while (threads.product() < warp_threads) threads.x *= 2;
    return threads;
}

}  // namespace

std::vector<Schedule> cuda_schedules(const Kernel& kernel, const Layout& layout,
                                     std::int64_t shared_bytes) {
    if (kernel.count(Gather::sum) > 0) return {schedule_from(summing_recipe, layout.precision)};
    std::vector<Schedule> schedules{schedule_from(plain_recipe, layout.precision)};
    if (kernel.stores.empty()) return schedules;

    const std::int64_t table_bytes = most_tables * table_entries * bytes_of(layout.precision);
    for (const Recipe& recipe : recipes) {
        const Schedule schedule = schedule_from(recipe, layout.precision);
        if (cuda_schedule_suits(schedule, layout.extent) &&
            staging_bytes(schedule, layout) + table_bytes <= shared_bytes) {
            schedules.push_back(schedule);
        }
    }
    return schedules;
}

// A staged block has a fixed shape, which a thin box would leave mostly idle.
bool cuda_schedule_suits(const Schedule& schedule, Int3 extent) {
    if (!schedule.staged) return extent.z >= schedule.cells;
    const Int3 slab = slab_of(schedule);
    return extent.z >= slab.z && 2 * extent.x > slab.x && 2 * extent.y > slab.y;
}

Tiling cuda_tiling(const Schedule& schedule, const Layout& layout, Int3 extent) {
    const Int3 threads = schedule.staged ? schedule.threads : threads_fitted(schedule, extent);
    const std::int64_t depth = threads.z * schedule.cells;
    const std::int64_t slabs =
        std::min(schedule.tile.z / slab_of(schedule).z, table_entries / depth);
    const Int3 tile{threads.x, threads.y, depth * slabs};
    return {tile,
            {.blocks = {divide_up(extent, tile).product(), 1, 1},
             .threads = threads,
             .shared_bytes = staging_bytes(schedule, layout)}};
}

}  // namespace larmor::acc
