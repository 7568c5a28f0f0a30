#pragma once

#include <memory>
#include <vector>

#include <functional>
#include "device/line_fft.hpp"
#include "spectral/pencils.hpp"
#include "spectral/redistribution.hpp"

namespace larmor {

// The Fourier transform of a real array in device memory, which ranks share in any boxes. It is
// not normalised: there and back multiplies by the number of cells along the transformed axes.
// All but modes() is collective. On a GPU the work is queued, and the host waits only for MPI's
// sake.
class DistributedFft {
public:
    enum class Directions { forward, both };

    // The planner is for the team's device.
    DistributedFft(const Pencils& pencils, const Redistribution::Sharing& samples,
                   const FftPlanner& planner, const Team& team,
                   Directions directions = Directions::forward);

    // What this rank has after `forward`, and gives to `inverse`.
    const Block& modes() const { return modes_; }

    // These transform `data`, and may swap it with `spare`. Both arrays are aligned to 16 bytes,
    // and have room for this rank's samples and for Pencils::most_doubles.
    // The function may change the modes of the first stage.
    void forward(double*& data, double*& spare,
                 const std::function<void(double*)>& after_first_axis = {});
    void inverse(double*& data, double*& spare,
                 const std::function<void(double*)>& before_first_axis = {});

private:
    struct Stage {
        Redistribution move;
        std::unique_ptr<LineFft> transform;  // null along a kept axis

        void transform_lines(double*& data, double*& spare) const;
    };

    std::span<double> staging() const;

    std::vector<Stage> forward_, inverse_;  // each in the order in which it runs
    Block modes_;
    Buffer staging_;
    std::int64_t staging_doubles_ = 0;
};

}  // namespace larmor
