#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "comm/methods.hpp"

namespace larmor {

// Reductions of integers over all ranks, by one algorithm. Every rank starts them in the same
// order, and several may be under way at once.
class Allreduce {
public:
    // It may move only when it is tested, so all ranks wait for theirs in the same order too.
    class Pending {
    public:
        virtual ~Pending() = default;
        virtual bool test() = 0;  // makes progress, and says whether it has finished
        virtual std::span<const std::int64_t> wait() = 0;  // lives as long as this object
    };

    virtual ~Allreduce() = default;

    virtual std::unique_ptr<Pending> start(std::vector<std::int64_t> values, Reduce how) = 0;
    virtual void run(std::span<std::int64_t> values, Reduce how) = 0;  // in place
};

// Recursive-k if `method` says so, and otherwise MPI's own. Collective.
std::unique_ptr<Allreduce> make_allreduce(const Communicator& ranks, Collective method);

}  // namespace larmor
