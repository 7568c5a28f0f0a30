#include "comm/methods.hpp"

#include <array>

namespace larmor {

std::string Collective::name() const {
    constexpr std::array names{"auto", "alltoallv", "ring", "bruck", "allreduce", "recursive"};
    const std::string word = names.at(static_cast<std::size_t>(algorithm));
    return radix > 0 ? word + "-" + std::to_string(radix) : word;
}

std::string transport_name(TransportKind kind) {
    constexpr std::array names{"p2p", "shared", "rma"};
    return names.at(static_cast<std::size_t>(kind));
}

}  // namespace larmor
