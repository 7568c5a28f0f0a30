#pragma once

#include "acc/prelude/sheet_copy.hpp"
#include "base/axis_order.hpp"
#include "spectral/block.hpp"

namespace larmor {

// A rank's cells of one field, in device memory.
struct FieldCells {
    Box box;  // in the whole grid
    std::byte* first = nullptr;
    Int3 strides;
    AxisOrder order;
    bool single = false;

    prelude::CopiedElement read_as() const {
        return single ? prelude::CopiedElement::single : prelude::CopiedElement::real;
    }
    prelude::CopiedElement written_as() const {
        return single ? prelude::CopiedElement::narrowed : prelude::CopiedElement::real;
    }

    // The copies into and out of a block of doubles that lies within the box.
    prelude::SheetCopy packing(double* packed, const Block& block) const;
    prelude::SheetCopy unpacking(const double* packed, const Block& block) const;

private:
    std::byte* at(Int3 cell) const {
        return first + dot(cell - box.begin, strides) * (single ? 4 : 8);
    }
};

}  // namespace larmor
