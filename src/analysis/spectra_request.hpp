#pragma once

#include <vector>

#include "analysis/products.hpp"
#include "analysis/selection.hpp"

namespace larmor {

struct SpectraRequest {
    Selection selection;  // with planes, each has spectra of its own
    int spectra = 0;
    std::vector<Product> products;  // worked out in this order
};

}  // namespace larmor
