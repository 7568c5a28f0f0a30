#pragma once

#include <map>
#include <span>

#include "acc/ir/graph.hpp"

namespace larmor::acc {

// How far one field is read in each direction. A key is one of the 26 neighbours, with components
// -1, 0 or 1; its value is the depth of that halo segment along the axes where the key isn't 0.
using Reach = std::map<Int3, Int3>;

// An entry for every field that is read, which is empty if only the cell itself is.
using Footprint = std::map<FieldId, Reach>;

// What computing `roots` in every cell of a box reads outside it. An offset (1, 2, 0) reaches the
// x side, the y side and the edge between them.
Footprint footprint_of(const Graph& graph, std::span<const NodeId> roots);

void add_offset(Reach& reach, Int3 offset);
void merge_into(Footprint& footprint, const Footprint& more);

// The halo that holds the footprint, along each axis.
Int3 radius_of(const Footprint& footprint);

}  // namespace larmor::acc
