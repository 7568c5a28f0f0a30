#include "acc/emit/cpu/emitter.hpp"

#include "acc/emit/cpu/kernel.hpp"
#include "acc/emit/prelude.hpp"
#include "acc/emit/spelling.hpp"

namespace larmor::acc {
namespace {

class CpuEmitter final : public Emitter {
public:
    using Emitter::Emitter;

    std::vector<Schedule> schedules(const Kernel& /*kernel*/) const override {
        return {{{512, 32, 32}}};
    }

    std::string prelude() const override {
        return fmt::format("#define LARMOR_VECTOR_BYTES {}\n", target().vector_bytes) +
               prelude_text("cpu_kernel.hpp");
    }

    std::string kernel_text(const Kernel& kernel, const Schedule& /*schedule*/) const override {
        return cpu_kernel_text(kernel, layout(), x_alignment());
    }

    Tiling tiling(const Kernel& /*kernel*/, const Schedule& schedule, Int3 extent) const override {
        // Threads finish together only if each has several tiles.
        const std::int64_t wanted = target().threads > 1 ? 4 * target().threads : 1;
        Int3 tile = min_each(schedule.tile, extent);
        const auto count = [&] {
            return divide_up(extent.y, tile.y) * divide_up(extent.z, tile.z);
        };
        while (count() < wanted && extent.x * tile.y * tile.z > least_shared_cells &&
               tile.y * tile.z > 1) {
            std::int64_t& longer = tile.y > tile.z ? tile.y : tile.z;
            longer = divide_up(longer, 2);
        }
        const Int3 blocks = divide_up(extent, tile);
        tile = divide_up(extent, blocks);
        tile.x = round_up(tile.x, x_alignment());
        return {tile, {.blocks = {1, divide_up(extent.y, tile.y), divide_up(extent.z, tile.z)}}};
    }

    std::int64_t x_alignment() const override {
        return target().vector_bytes / bytes_of(layout().precision);
    }

    std::string emit_box_copy() const override {
        return prelude_text("box_copy.hpp") + fmt::format(R"(
namespace larmor::prelude {{
extern "C" void copy_boxes(const BoxCopies* copies, int share, int box, int) {{
    copy_rows<{}>(copies->box[box], share, copies->shares);
}}
}}
)",
                                                          real_type(layout().precision));
    }

    LaunchShape box_copy_shape(std::int64_t boxes, std::int64_t most_cells) const override {
        return {.blocks = {divide_up(most_cells, 16 * least_shared_cells), boxes, 1}};
    }

private:
    static constexpr std::int64_t least_shared_cells = 2048;  // less isn't worth waking a thread
};

}  // namespace

std::unique_ptr<Emitter> make_cpu_emitter(const Target& target, const Layout& layout) {
    return std::make_unique<CpuEmitter>(target, layout);
}

}  // namespace larmor::acc
