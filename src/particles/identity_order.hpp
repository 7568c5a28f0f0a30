#pragma once

#include <vector>

#include "comm/communicator.hpp"

namespace larmor {

// From rows of `width` doubles that each start with an identity, gives this rank its share of the
// identities below `count`, in order: see first_of_share. Collective. Throws std::logic_error if
// one is missing or comes twice.
std::vector<double> in_order_of_identity(std::vector<double> rows, int width, std::int64_t count,
                                         const Communicator& ranks);

}  // namespace larmor
