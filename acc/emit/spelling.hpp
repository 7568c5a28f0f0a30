#pragma once

#include <functional>
#include <string>

#include "acc/emit/code.hpp"
#include "acc/emit/layout.hpp"
#include "acc/ir/kernel.hpp"

// How the parts of a kernel are written in C++, for every back end.
namespace larmor::acc {

// What a kernel computes in. Its arrays have the layout's precision.
Precision arithmetic_of(const Kernel& kernel, const Layout& layout);

const char* real_type(Precision precision);
std::string literal(double value, Precision precision);

// "now_ux" or "next_ux". The prefix keeps a field's name from meaning anything else.
std::string array_name(const Kernel& kernel, Array array);

// " + 2 * row - plane", or nothing for no offset.
std::string offset_text(Int3 offset);
std::string added_text(std::int64_t amount);

// Where a partial mean's value for the cell (`x`, y, z) is.
std::string lookup_address(const Node& lookup, const Layout& layout, const char* x = "x");

// The same for one of Kernel::tables.
std::string table_address(const Node& tabulated, const Layout& layout, const char* x = "x");

// Constants, arguments and signs get no name: they are written where they are used.
bool is_spelled_out(const Node& node);

std::string value_name(NodeId node);

// An operation that isn't a leaf, on operands as `spell` writes them.
std::string operation_text(const Node& node, const std::function<std::string(NodeId)>& spell);

// Where in Launch::words a reduction's word and a sum's limbs are, and a sum's scale.
struct ReductionPlace {
    std::string word, limbs, scale;
};
ReductionPlace place_of(const Kernel& kernel, std::size_t reduction);

// Defines the function that each DataTable under `roots` is called by.
void write_data_tables(Code& code, const Graph& graph, std::span<const NodeId> roots);

// Opens the kernel's own namespace, and declares Real, the strides, Grid and Arguments.
void write_declarations(Code& code, const Kernel& kernel, const Layout& layout,
                        std::size_t box_grids = 0);

}  // namespace larmor::acc
