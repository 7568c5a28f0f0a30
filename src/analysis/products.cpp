#include "analysis/products.hpp"

#include <algorithm>

namespace larmor {

std::vector<Product> in_sharing_order(std::vector<Product> products) {
    HeldModes held;
    const auto missing = [&](const Product& product) {
        return (held.slot_of(product.left) < 0 ? 1 : 0) + (held.slot_of(product.right) < 0 ? 1 : 0);
    };
    for (auto next = products.begin(); next != products.end(); ++next) {
        const auto cheapest = std::ranges::min_element(next, products.end(), {}, missing);
        std::rotate(next, cheapest, cheapest + 1);
        held.hold(*next, [](int /*value*/, int /*slot*/) {});
    }
    return products;
}

}  // namespace larmor
