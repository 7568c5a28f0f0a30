#include "acc/driver/output.hpp"

#include "acc/driver/report.hpp"
#include "acc/emit/cuda/multiprocessor.hpp"
#include "acc/emit/emit.hpp"
#include "acc/ir/print.hpp"
#include "acc/toolchain/host_cpu.hpp"

namespace larmor::acc {

std::string output_for(const Request& request, const Program& program, const std::string& kind) {
    std::string text;
    if (kind == "ir") {
        for (const Kernel& kernel : program.kernels) text += to_text(kernel) + '\n';
        return text;
    }

    const Geometry& geometry = program.equations.geometry;
    const Layout layout(geometry.cells, program.halo(), geometry.precision, true);
    const Target gpu = cuda_target(request.architecture);
    const auto emitter = make_emitter(kind == "cpu" ? host_target() : gpu, layout);
    if (kind == "report") return report_on(program, *emitter, request.schedule);
    text = emitter->prelude();
    for (const Kernel& kernel : program.kernels) {
        text += emitter->kernel_text(kernel, chosen_schedule(*emitter, kernel, request.schedule));
    }
    return text;
}

}  // namespace larmor::acc
