#include "acc/emit/cuda/emitter.hpp"

#include <bit>

#include "acc/emit/cuda/kernel.hpp"
#include "acc/emit/prelude.hpp"
#include "acc/emit/spelling.hpp"

namespace larmor::acc {
namespace {

constexpr std::int64_t warp_threads = 32;
constexpr std::int64_t copy_threads = 256;

class CudaEmitter final : public Emitter {
public:
    using Emitter::Emitter;

    // A sum ends with many shuffles and atomics, so its threads take a run of cells each.
    std::vector<Schedule> schedules(const Kernel& kernel) const override {
        return {{kernel.count(Gather::sum) > 0 ? Int3{32, 4, 16} : Int3{32, 4, 2}}};
    }

    std::string prelude() const override { return prelude_text("cuda_kernel.hpp"); }

    std::string kernel_text(const Kernel& kernel, const Schedule& schedule) const override {
        return cuda_kernel_text(kernel, layout(), block_threads(kernel, schedule).product());
    }

    // Threads that a thin box can't use along one axis go to the others, x first.
    Tiling tiling(const Kernel& kernel, const Schedule& schedule, Int3 extent) const override {
        Int3 threads = block_threads(kernel, schedule);
        const std::int64_t count = threads.product();
        const Int3 cells_a_thread = divide_up(schedule.tile, threads);
        const Int3 wanted = divide_up(extent, cells_a_thread);
        for (int axis = 0; axis < 3; ++axis) {
            while (threads[axis] >= 2 * wanted[axis]) threads[axis] /= 2;
        }
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t most = std::min(wanted[axis], axis == 2 ? 64 : count);
            while (threads.product() < count && threads[axis] < most) threads[axis] *= 2;
        }
        while (threads.product() < warp_threads) threads.x *= 2;
        const Int3 tile = threads * cells_a_thread;
        // Only the grid's x may pass 65,535 blocks, so the kernel finds its place from that alone.
        return {tile, {.blocks = {divide_up(extent, tile).product(), 1, 1}, .threads = threads}};
    }

    // A sector of memory, and enough that a slab across x isn't all waste.
    std::int64_t x_alignment() const override { return 8; }

    std::string emit_box_copy() const override {
        return prelude_text("box_copy.hpp") + fmt::format(R"(
namespace larmor::prelude {{
extern "C" __global__ void copy_boxes(const __grid_constant__ BoxCopies copies) {{
    copy_strided<{}>(copies.box[blockIdx.y], i64{{blockIdx.x}} * blockDim.x + threadIdx.x,
                     i64{{gridDim.x}} * blockDim.x);
}}
}}
)",
                                                          real_type(layout().precision));
    }

    LaunchShape box_copy_shape(std::int64_t boxes, std::int64_t most_cells) const override {
        const std::int64_t blocks =
            std::min<std::int64_t>(divide_up(most_cells, 4 * copy_threads), 4096);
        return {.blocks = {blocks, boxes, 1}, .threads = {copy_threads, 1, 1}};
    }

private:
    static Int3 block_threads(const Kernel& kernel, const Schedule& schedule) {
        const Int3 tile = schedule.tile;
        return {tile.x, tile.y, kernel.count(Gather::sum) > 0 ? 1 : tile.z};
    }
};

}  // namespace

std::unique_ptr<Emitter> make_cuda_emitter(const Target& target, const Layout& layout) {
    return std::make_unique<CudaEmitter>(target, layout);
}

}  // namespace larmor::acc
