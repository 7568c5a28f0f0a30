#pragma once

#include <string>

#include "device/line_fft.hpp"
#include "spectral/team.hpp"

namespace larmor {

struct FftChoice {
    FftPlanner planner;
    std::string why_on_host;  // on the first rank, if some GPU has no cuFFT
};

// FFTW on a CPU, and cuFFT on a GPU. A GPU without cuFFT gets FFTW. Collective.
FftChoice choose_fft(const Team& team);

}  // namespace larmor
