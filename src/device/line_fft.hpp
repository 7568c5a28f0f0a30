#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace larmor {

// Lines of samples, one after another. A complex number is two doubles, the real part first.
struct Lines {
    std::int64_t length = 1, count = 0;
    bool real = false;  // then only the modes 0 .. length / 2 are given

    std::int64_t input_doubles() const { return real ? length : 2 * length; }
    std::int64_t output_doubles() const { return 2 * (real ? length / 2 + 1 : length); }
};

// The forward Fourier transform of each line, not normalised.
class LineFft {
public:
    virtual ~LineFft() = default;

    // Both are in ordinary host memory, and don't overlap.
    virtual void run(const double* samples, double* modes) = 0;
};

using FftPlanner = std::function<std::unique_ptr<LineFft>(const Lines&)>;

}  // namespace larmor
