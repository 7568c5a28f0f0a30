#pragma once

#include <array>
#include <vector>

namespace larmor {

// One component's part of a spectrum: weight * Re(left * conj(right)) of two values' modes.
struct Product {
    int spectrum = 0;
    int left = 0, right = 0;
    double weight = 1;
};

// Which values' modes are in memory. Two at a time bound the memory, whatever is asked for.
class HeldModes {
public:
    // -1 if it isn't held.
    int slot_of(int value) const { return value == values_[0] ? 0 : value == values_[1] ? 1 : -1; }

    // Calls load(value, slot) for each factor that isn't held yet.
    template <class Load>
    void hold(const Product& product, const Load& load) {
        for (const int value : {product.left, product.right}) {
            if (slot_of(value) >= 0) continue;
            const int slot = values_[0] == product.left || values_[0] == product.right ? 1 : 0;
            values_[slot] = value;
            load(value, slot);
        }
    }

private:
    std::array<int, 2> values_{-1, -1};
};

// An order in which products that share a value are neighbours, so that it is transformed once.
std::vector<Product> in_sharing_order(std::vector<Product> products);

}  // namespace larmor
