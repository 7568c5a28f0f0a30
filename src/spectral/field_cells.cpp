#include "spectral/field_cells.hpp"

#include "spectral/sheet_copier.hpp"

namespace larmor {

prelude::SheetCopy FieldCells::packing(double* packed, const Block& block) const {
    return strided_copy({at(block.box.begin), strides, order.axes},
                        {packed, block.strides(), block.order}, block.box.extent());
}

prelude::SheetCopy FieldCells::unpacking(const double* packed, const Block& block) const {
    return strided_copy({const_cast<double*>(packed), block.strides(), block.order},
                        {at(block.box.begin), strides, order.axes}, block.box.extent());
}

}  // namespace larmor
