// Copies between arrays whose axes may be in different orders: packing, and the FFT's transposes.
#pragma once

#include "acc/prelude/scalar.hpp"

namespace larmor::prelude {

struct alignas(16) ComplexNumber {
    double real, imaginary;
};

// What a copy reads. It writes the same, except that floats become doubles, and `narrowed` doubles
// become floats.
enum class CopiedElement { single, real, complex, narrowed };

// Sheets of rows of elements. Strides count elements.
struct SheetCopy {
    const void* from;
    void* to;
    i64 from_row, from_sheet, to_row, to_sheet;
    int columns, rows, sheets;
    bool transposes;  // then each column of a sheet becomes a row
};

struct SheetCopies {
    static constexpr int capacity = 48;  // fits in the 4 KB that CUDA passes a kernel
    static constexpr int tile = 32;      // a GPU's block moves a square of this side at a time
    static constexpr int warps = 8;      // of that block

    SheetCopy copy[capacity];
    CopiedElement element;
};

}  // namespace larmor::prelude
