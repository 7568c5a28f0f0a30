#include "spectral/choose_fft.hpp"

#include "device/cuda/cufft.hpp"
#include "spectral/fftw.hpp"
#include "spectral/staged_fft.hpp"

namespace larmor {

FftChoice choose_fft(const Team& team) {
    FftChoice choice{fftw_planner(team.threads)};
    if (!team.gpu) return choice;
    std::string failure;
    try {
        choice.planner = cufft_planner(*team.gpu->device, *team.gpu->stream);
    } catch (const std::runtime_error& error) {
        choice.planner = staged_planner(choice.planner, team);
        failure = error.what();
    }
    for (const std::string& cause : team.ranks.gather(failure)) {
        if (choice.why_on_host.empty()) choice.why_on_host = cause;
    }
    return choice;
}

}  // namespace larmor
