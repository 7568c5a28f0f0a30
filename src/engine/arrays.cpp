#include "engine/arrays.hpp"

#include <algorithm>
#include <limits>

namespace larmor {

Arrays::Arrays(const acc::Program& program, const acc::Layout& layout, Device& device,
               Stream& stream)
    : layout_(layout), memory_(device.allocate(bytes_needed(program, layout), Memory::device)) {
    stream.zero(memory_.get(), bytes_needed(program, layout));
    std::byte* next = memory_.get() + layout.first_cell * bytes_of(layout.precision);
    const auto take = [&] { return std::exchange(next, next + layout.bytes()); };
    std::generate_n(std::back_inserter(current_), program.equations.fields.size(), take);
    std::generate_n(std::back_inserter(spare_), program.spare_arrays(), take);
}

std::int64_t Arrays::bytes_needed(const acc::Program& program, const acc::Layout& layout) {
    const std::int64_t arrays = std::ssize(program.equations.fields) + program.spare_arrays();
    std::int64_t bytes = 0;
    const bool overflows = __builtin_mul_overflow(arrays, layout.bytes(), &bytes);
    return overflows ? std::numeric_limits<std::int64_t>::max() : bytes;
}

std::vector<std::byte*> Arrays::arguments_of(const acc::Kernel& kernel,
                                             const std::vector<acc::Array>& used) const {
    std::vector<std::byte*> pointers;
    pointers.reserve(used.size());
    for (const acc::Array array : used) {
        const auto store = std::ranges::find(kernel.stores, array, &acc::Store::array);
        pointers.push_back(array.copy == acc::Copy::current ? current(array.field)
                                                            : spare(store - kernel.stores.begin()));
    }
    return pointers;
}

Strided Arrays::at(std::byte* array, Int3 cell) const {
    const std::int64_t cells = layout_.index_of(cell) - layout_.first_cell;
    return {array + cells * bytes_of(layout_.precision), layout_.row, layout_.plane};
}

void Arrays::advance(const acc::Kernel& kernel) {
    for (std::size_t i = 0; i < kernel.stores.size(); ++i) {
        std::swap(current_[kernel.stores[i].array.field], spare_[i]);
    }
}

}  // namespace larmor
