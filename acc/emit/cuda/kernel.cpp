#include "acc/emit/cuda/kernel.hpp"

#include <set>

#include "acc/emit/spelling.hpp"
#include "acc/ir/order.hpp"
#include "acc/ir/phases.hpp"
#include "acc/ir/rewrite.hpp"

namespace larmor::acc {
namespace {

class CudaWriter {
public:
    CudaWriter(const Kernel& kernel, const Layout& layout)
        : kernel_(kernel), graph_(kernel.graph), layout_(layout) {}

    std::string write(std::int64_t threads) && {
        write_declarations(code_, kernel_, layout_);
        code_.open("extern \"C\" __global__ void __launch_bounds__({}) {}(const Arguments a)",
                   threads, kernel_.name);
        write_start();
        code_.line("const Position at = position_in(a.launch);");
        code_.line("const int x = at.x, y = at.y;");
        if (kernel_.count(Gather::sum) > 0) {
            code_.open("for (int z = at.z; z < at.z_end; z += blockDim.z)");
        } else {
            code_.open("if (const int z = at.z; z < at.z_end)");
        }
        write_cell();
        code_.close();
        write_flushes();
        code_.close();
        code_.blank();
        code_.line("}}");
        return code_.text();
    }

private:
    void write_start() {
        for (std::size_t r = 0; r < kernel_.reductions.size(); ++r) {
            const Gather kind = kernel_.reductions[r].kind;
            if (kind == Gather::non_finite) continue;
            code_.line("{}<Grid> gather{};", kind == Gather::sum ? "Sum" : "Maximum", r);
        }
    }

    void write_flushes() {
        for (std::size_t r = 0; r < kernel_.reductions.size(); ++r) {
            const ReductionPlace place = place_of(kernel_, r);
            const Gather kind = kernel_.reductions[r].kind;
            if (kind == Gather::max) code_.line("gather{}.flush({});", r, place.word);
            if (kind == Gather::sum)
                code_.line("gather{}.flush({}, {});", r, place.word, place.limbs);
        }
    }

    void write_cell() {
        code_.line("const i64 cell = x + y * row + z * plane;");
        for (const Array array : kernel_.arrays()) {
            code_.line("Real* __restrict__ const {0} = a.{0} + cell;", array_name(kernel_, array));
        }
        for (const Phase& phase : split_into_phases(graph_, kernel_.roots())) {
            code_.blank();
            if (phase.field) code_.line("// The stencil of {}", kernel_.field_names[*phase.field]);
            for (const NodeId node : order_for_registers(graph_, phase.nodes)) define(node);
        }
        for (const NodeId root : kernel_.roots()) define(root);
        write_results([&](NodeId value) { return is_inline(without_sign(graph_, value)); });
    }

    bool is_inline(NodeId node) const {
        const Op op = graph_[node].op;
        return op == Op::constant || op == Op::argument || op == Op::neg;
    }

    // Defines a node and whatever it needs that no phase holds, such as functions of x.
    void define(NodeId root) {
        const auto is_defined = [&](NodeId node) { return defined_.contains(node); };
        for (const NodeId node : reachable(graph_, {&root, 1}, is_defined)) {
            if (is_inline(node) || !defined_.insert(node).second) continue;
            code_.line("const {} {} = {};", is_condition(graph_[node].op) ? "bool" : "Real",
                       value_name(node), definition(graph_[node]));
            write_results([&](NodeId value) { return without_sign(graph_, value) == node; });
        }
    }

    void write_results(const std::function<bool(NodeId)>& is_due) {
        for (const auto& [array, value] : kernel_.stores) {
            if (!is_due(value)) continue;
            code_.line("put<Grid>({}, x, {});", array_name(kernel_, array), spell(value));
        }
        for (std::size_t r = 0; r < kernel_.reductions.size(); ++r) {
            const auto& [kind, value, source] = kernel_.reductions[r];
            if (!is_due(value)) continue;
            const ReductionPlace place = place_of(kernel_, r);
            if (kind == Gather::non_finite) {
                code_.line("watch<Grid>({}, {}, a.launch, x, y, z);", spell(value), place.word);
            } else if (kind == Gather::sum) {
                code_.line("gather{}.add({}, {});", r, spell(value), place.scale);
            } else {
                code_.line("gather{}.add({});", r, spell(value));
            }
        }
    }

    std::string spell(NodeId id) const {
        const Node& node = graph_[id];
        if (node.op == Op::constant) return literal(node.value, layout_.precision);
        if (node.op == Op::argument) return fmt::format("a.scalar[{}]", node.id);
        return node.op == Op::neg ? definition(node) : value_name(id);
    }

    std::string definition(const Node& node) const {
        const Int3 offset = node.offset;
        switch (node.op) {
            case Op::load: {
                const std::string at =
                    array_name(kernel_, {node.id, node.copy}) + offset_text(offset);
                return node.copy == Copy::current ? fmt::format("__ldg({})", at) : '*' + at;
            }
            case Op::index:
                return fmt::format("static_cast<Real>(a.launch.origin[{}] + {}{})", node.id,
                                   axis_name(node.id), added_text(offset[node.id]));
            case Op::random:
                return fmt::format("random_at<Grid>(a.launch, {}U, x{}, y{}, z{})",
                                   static_cast<std::uint32_t>(node.id), added_text(offset.x),
                                   added_text(offset.y), added_text(offset.z));
            default: return operation_text(node, [&](NodeId operand) { return spell(operand); });
        }
    }

    const Kernel& kernel_;
    const Graph& graph_;
    const Layout& layout_;
    Code code_;
    std::set<NodeId> defined_;
};

}  // namespace

std::string cuda_kernel_text(const Kernel& kernel, const Layout& layout, std::int64_t threads) {
    return CudaWriter(kernel, layout).write(threads);
}

}  // namespace larmor::acc
