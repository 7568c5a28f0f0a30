#include "acc/ir/print.hpp"

#include <fmt/core.h>

#include "acc/ir/rewrite.hpp"

namespace larmor::acc {
namespace {

std::string array_text(const Kernel& kernel, Array array) {
    return std::array{"", "next ", "start "}.at(static_cast<std::size_t>(array.copy)) +
           kernel.field_names[array.field];
}

std::string node_text(const Kernel& kernel, const Node& node) {
    const auto [x, y, z] = node.offset;
    const std::string offset = fmt::format("[{}, {}, {}]", x, y, z);
    std::string text(operation(node.op).name);
    switch (node.op) {
        case Op::constant: return fmt::format("{}", node.value);
        case Op::load: return array_text(kernel, {node.id, node.copy}) + offset;
        case Op::index: return fmt::format("index {}{}", axis_name(node.id), offset);
        case Op::random: return fmt::format("random {}{}", node.id, offset);
        case Op::lookup: return fmt::format("mean {}{}", node.id, offset);
        case Op::tabulated: return fmt::format("tabulated {}{}", node.id, offset);
        case Op::scalar: return fmt::format("scalar {}", node.id);
        case Op::particle: return fmt::format("particle {}{}", node.id, offset);
        case Op::argument: return fmt::format("argument {}", node.id);
        default:
            for (const NodeId operand : node.operands()) text += fmt::format(" %{}", operand);
            return text;
    }
}

}  // namespace

std::string to_text(const Kernel& kernel, const Graph& graph) {
    std::string text = fmt::format("kernel {}\n", kernel.name);
    for (const NodeId id : reachable(graph, kernel.roots())) {
        text += fmt::format("    %{} = {}\n", id, node_text(kernel, graph[id]));
    }
    for (const auto& [array, value] : kernel.stores) {
        text += fmt::format("    store {} = %{}\n", array_text(kernel, array), value);
    }
    for (const Reduction& reduction : kernel.reductions) {
        constexpr std::array kinds{"max", "sum", "non_finite"};
        text += fmt::format("    gather {} %{}\n",
                            kinds.at(static_cast<std::size_t>(reduction.kind)), reduction.value);
    }
    return text;
}

}  // namespace larmor::acc
