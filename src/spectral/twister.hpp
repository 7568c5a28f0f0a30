#pragma once

#include <memory>

#include "acc/prelude/twist.hpp"
#include "spectral/pencils.hpp"
#include "spectral/prelude_kernel.hpp"

namespace larmor {

// Makes a shearing box periodic in x, between the transforms along y and along x.
class Twister {
public:
    static constexpr PreludeKernel kernel{"twist_modes", "cuda_twist.hpp", "Twist"};

    // The pencils take y first. Collective.
    Twister(const Pencils& pencils, const Team& team);

    struct Turn {
        double skew = 0;  // the offset of the box's images over Ly
        bool undoes = false;
        bool spares_highest = false;  // the highest ky then stays plainly periodic in x
    };

    void twist(double* modes, Turn turn) const;

    // What that does to this rank's modes, for a caller that has them a plane at a time.
    prelude::Twist twist_for(Turn turn) const;

private:
    Block block_;
    Int3 cells_;
    Team team_;
    std::shared_ptr<const Function> function_;
};

}  // namespace larmor
