#include "acc/emit/spelling.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "acc/emit/words.hpp"
#include "acc/ir/data_table.hpp"
#include "acc/ir/rewrite.hpp"

namespace larmor::acc {
namespace {

std::string term_text(std::int64_t count, const char* unit) {
    if (count == 0) return "";
    const char sign = count < 0 ? '-' : '+';
    if (std::abs(count) == 1) return fmt::format(" {} {}", sign, unit);
    return fmt::format(" {} {} * {}", sign, std::abs(count), unit);
}

void write_grid(Code& code, const Kernel& kernel, const Layout& layout) {
    const Int3 cells = kernel.graph.cells();
    code.open("struct Grid");
    code.line("using Real = {};", real_type(arithmetic_of(kernel, layout)));
    code.line("static constexpr i64 cells_x = {}, cells_y = {}, cells_z = {};", cells.x, cells.y,
              cells.z);
    const Int3 steps =
        layout.order.turned(AxisOrder{}.packed_strides(layout.order.turned_back(cells)));
    code.line("static constexpr i64 step_x = {}, step_y = {}, step_z = {};", steps.x, steps.y,
              steps.z);
    code.line("static constexpr i64 row = {}, plane = {};", layout.row, layout.plane);
    code.line("static constexpr int wrapped_halo = {}, limb_bits = {};",
              layout.rows_wrapped ? layout.halo.x : 0, limb_bits(cells));
    code.close(";");
    code.line("using Real = Grid::Real;");
    code.line("using Stored = {};", real_type(layout.precision));
    code.line("constexpr i64 row = Grid::row, plane = Grid::plane;");
}

// pack_arguments fills it in the same order.
void write_arguments(Code& code, const Kernel& kernel, std::size_t box_grids) {
    code.open("struct Arguments");
    code.line("Launch launch;");
    if (box_grids > 0) code.line("BoxGrid grid[{}];", box_grids);
    for (const Array array : kernel.arrays()) code.line("Stored* {};", array_name(kernel, array));
    if (!kernel.means.empty()) code.line("const Stored* mean[{}];", kernel.means.size());
    if (!kernel.tables.empty()) code.line("const Real* tables;");
    if (const int sums = kernel.count(Gather::sum); sums > 0) code.line("double scale[{}];", sums);
    if (!kernel.arguments.empty()) code.line("Real scalar[{}];", kernel.arguments.size());
    code.close(";");
}

// Each inlined copy of a function is some 50 instructions, and compilers take quadratic time over
// a long loop. These hide the prelude's functions from the kernel.
void write_called_functions(Code& code, const Kernel& kernel) {
    constexpr int most_inlined_copies = 16;
    std::map<Op, int> copies;
    for (const NodeId id : reachable(kernel.graph, kernel.roots())) {
        const Op op = kernel.graph[id].op;
        if (!is_transcendental(op) || ++copies[op] != most_inlined_copies + 1) continue;
        code.line("template <class... V>");
        code.line("LARMOR_CALLED_FN auto {0}(V... x) {{ return prelude::{0}(x...); }}",
                  operation(op).name);
    }
}

}  // namespace

Precision arithmetic_of(const Kernel& kernel, const Layout& layout) {
    return kernel.computes_in_double ? Precision::float64 : layout.precision;
}

const char* real_type(Precision precision) {
    return precision == Precision::float32 ? "float" : "double";
}

std::string literal(double value, Precision precision) {
    const bool single = precision == Precision::float32;
    if (std::isnan(value)) return "(infinity<Real>() * 0)";
    if (single ? std::isinf(static_cast<float>(value)) : std::isinf(value)) {
        return value < 0 ? "-infinity<Real>()" : "infinity<Real>()";
    }
    std::string text =
        single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return single ? text + 'f' : text;
}

std::string array_name(const Kernel& kernel, Array array) {
    return std::array{"now_", "next_", "start_"}.at(static_cast<std::size_t>(array.copy)) +
           kernel.field_names[array.field];
}

std::string added_text(std::int64_t amount) {
    return amount == 0 ? "" : fmt::format(" {} {}", amount < 0 ? '-' : '+', std::abs(amount));
}

std::string offset_text(Int3 offset) {
    return added_text(offset.x) + term_text(offset.y, "row") + term_text(offset.z, "plane");
}

std::string lookup_address(const Node& lookup, const Layout& layout, const char* x) {
    const Int3 strides = table_strides(layout, lookup.dependence);
    std::string text = fmt::format("a.mean[{}]", lookup.id);
    for (int axis = 0; axis < 3; ++axis)
        text += term_text(strides[axis], std::array{x, "y", "z"}.at(axis));
    return text + added_text(dot(strides, lookup.offset));
}

std::string table_address(const Node& tabulated, const Layout& layout, const char* x) {
    const int axis = only_axis_of(tabulated).value();
    return fmt::format("a.tables + {}{}", std::array{x, "y", "z"}.at(axis),
                       added_text(tabulated.id * layout.table_size() + tabulated.offset[axis]));
}

bool is_spelled_out(const Node& node) {
    return node.op == Op::constant || node.op == Op::argument || node.op == Op::neg;
}

std::string value_name(NodeId node) { return fmt::format("v{}", node); }

std::string operation_text(const Node& node, const std::function<std::string(NodeId)>& spell) {
    std::vector<std::string> operands;
    for (const NodeId operand : node.operands()) operands.push_back(spell(operand));
    const std::string_view name = operation(node.op).name;
    if (node.op == Op::table) return fmt::format("table_{}({})", node.id, operands[0]);
    if (node.op == Op::neg) {
        return operands[0].starts_with('-') ? operands[0].substr(1) : '-' + operands[0];
    }
    if (name[0] < 'a' || name[0] > 'z') {
        return fmt::format("{} {} {}", operands[0], name, operands[1]);
    }
    std::string text = fmt::format("{}({}", name, operands[0]);
    for (std::size_t i = 1; i < operands.size(); ++i) text += ", " + operands[i];
    return text + ')';
}

ReductionPlace place_of(const Kernel& kernel, std::size_t reduction) {
    const auto before = std::span(kernel.reductions).first(reduction);
    const auto sum = std::ranges::count(before, Gather::sum, &Reduction::kind);
    const WordLayout words(kernel);
    return {fmt::format("a.launch.words + {}", reduction),
            fmt::format("a.launch.words + {}", words.limbs + prelude::limb_count * sum),
            kernel.scales_on_device
                ? fmt::format("scale_in<Grid>(a.launch.words + {})", words.exponents + sum)
                : fmt::format("a.scale[{}]", sum)};
}

void write_data_tables(Code& code, const Graph& graph, std::span<const NodeId> roots) {
    std::set<std::int32_t> written;
    for (const NodeId id : reachable(graph, roots)) {
        if (graph[id].op != Op::table || !written.insert(graph[id].id).second) continue;
        const auto* table = dynamic_cast<const DataTable*>(graph.table_of(graph[id]).get());
        if (table == nullptr) continue;
        code.line("template <class V>");
        code.open("LARMOR_CALLED_FN V table_{}(V x)", graph[id].id);
        code.line("static const double knots[] = {{{:.16e}}};", fmt::join(table->knots, ", "));
        code.line("static const double values[] = {{{:.16e}}};", fmt::join(table->values, ", "));
        code.line("return TableRows{{knots, values, {}, {}}}.at(x);", table->knots.size(),
                  !table->derivative);
        code.close();
    }
}

void write_declarations(Code& code, const Kernel& kernel, const Layout& layout,
                        std::size_t box_grids) {
    code.blank();
    code.line("namespace larmor::prelude::{}_kernel {{", kernel.name);
    code.blank();
    write_grid(code, kernel, layout);
    code.blank();
    write_arguments(code, kernel, box_grids);
    write_called_functions(code, kernel);
    write_data_tables(code, kernel.graph, kernel.roots());
    code.blank();
}

}  // namespace larmor::acc
