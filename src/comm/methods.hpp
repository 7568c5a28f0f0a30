#pragma once

#include <string>

namespace larmor {

enum class TransportKind { p2p, shared, rma };

// How a transpose or a reduction is carried out. No result depends on it.
struct Collective {
    enum class Algorithm { automatic, alltoallv, ring, bruck, allreduce, recursive };

    Algorithm algorithm = Algorithm::automatic;
    int radix = 0;  // of ring, bruck and recursive

    std::string name() const;  // as a case writes it, such as "ring-4"
    friend bool operator==(const Collective&, const Collective&) = default;
};

std::string transport_name(TransportKind kind);

}  // namespace larmor
