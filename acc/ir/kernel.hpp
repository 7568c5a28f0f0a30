#pragma once

#include <string>
#include <vector>

#include "acc/ir/footprint.hpp"
#include "acc/ir/graph.hpp"

namespace larmor::acc {

// One copy of one field: a pointer among a kernel's arguments.
struct Array {
    FieldId field;
    Copy copy;

    friend auto operator<=>(const Array&, const Array&) = default;
};

struct Store {
    Array array;
    NodeId value;
};

// How values are gathered over the cells, into 64-bit words that combine in any order. See
// acc/prelude/reduction.hpp.
enum class Gather { max, sum, non_finite };

struct Reduction {
    Gather kind;
    NodeId value;
    NodeId source = -1;  // what it computes in the program's graph: a reduce node, or a load
};

// The work of one launch in each cell of a box.
struct Kernel {
    std::string name;
    Graph graph;
    std::vector<std::string> field_names;  // by FieldId
    std::vector<Store> stores;
    std::vector<Reduction> reductions;

    // Values of the whole grid that the host wants, as nodes of the program's graph. The kernel
    // makes their outermost reductions.
    std::vector<NodeId> host_values;

    // Values that are the same in every cell, as nodes of the program's graph. The host works them
    // out in double precision, and the kernel sees the i-th as Op::argument i.
    std::vector<NodeId> arguments;
    // Partial means, as unshifted nodes of the program's graph. Op::lookup i reads the i-th.
    std::vector<NodeId> means;

    // Tables of one coordinate, and on uneven grids all functions of one, as nodes of the program's
    // graph. The host works them out in double precision, and Op::tabulated i reads the i-th.
    std::vector<NodeId> tables;

    // Set by keep_reductions_on_device: the sums' scales, and the arguments that depend on
    // reductions, are then in device memory. See WordLayout.
    bool scales_on_device = false;
    std::vector<int> device_arguments;  // indices into `arguments`

    bool computes_in_double = false;  // even on single-precision fields

    std::vector<NodeId> roots() const;  // the values stored, then those gathered
    void set_roots(const std::vector<NodeId>& nodes);
    std::vector<Array> loads() const;   // the arrays that are read, sorted
    std::vector<Array> arrays() const;  // those read or written, sorted
    Footprint footprint() const;
    int count(Gather kind) const;
};

}  // namespace larmor::acc
