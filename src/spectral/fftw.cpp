#include "spectral/fftw.hpp"

#include <fftw3.h>

#include <stdexcept>
#include <vector>

#include "base/threads.hpp"

namespace larmor {
namespace {

fftw_complex* as_complex(double* numbers) { return reinterpret_cast<fftw_complex*>(numbers); }

// A plan for one line, made without timing, so that neither the number of lines nor their place in
// memory can change how one is transformed. Only real lines of odd length are off 16 bytes.
fftw_plan plan_one_line(const Lines& lines) {
    const bool is_aligned = lines.sample_doubles() % 2 == 0;
    const unsigned flags = FFTW_ESTIMATE | (is_aligned ? 0 : FFTW_UNALIGNED);
    const int length = static_cast<int>(lines.length);
    std::vector<double> input(lines.input_doubles()), output(lines.output_doubles());
    fftw_complex *in = as_complex(input.data()), *out = as_complex(output.data());
    if (!lines.real) {
        return fftw_plan_dft_1d(length, in, out, lines.inverse ? FFTW_BACKWARD : FFTW_FORWARD,
                                flags);
    }
    return lines.inverse ? fftw_plan_dft_c2r_1d(length, in, output.data(), flags)
                         : fftw_plan_dft_r2c_1d(length, input.data(), out, flags);
}

class FftwLines final : public LineFft {
public:
    FftwLines(const Lines& lines, int threads)
        : lines_(lines), threads_(threads), plan_(plan_one_line(lines), fftw_destroy_plan) {
        if (!plan_) throw std::runtime_error("FFTW could not plan a transform");
    }

    void run(double* input, double* output) override {
        parallel_ranges(threads_, lines_.count, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t line = begin; line < end; ++line) {
                transform(input + line * lines_.input_doubles(),
                          output + line * lines_.output_doubles());
            }
        });
    }

private:
    void transform(double* in, double* out) const {
        if (!lines_.real) {
            fftw_execute_dft(plan_.get(), as_complex(in), as_complex(out));
        } else if (lines_.inverse) {
            fftw_execute_dft_c2r(plan_.get(), as_complex(in), out);
        } else {
            fftw_execute_dft_r2c(plan_.get(), in, as_complex(out));
        }
    }

    Lines lines_;
    int threads_;
    std::unique_ptr<fftw_plan_s, void (*)(fftw_plan)> plan_;
};

}  // namespace

FftPlanner fftw_planner(int threads) {
    return [threads](const Lines& lines) { return std::make_unique<FftwLines>(lines, threads); };
}

}  // namespace larmor
