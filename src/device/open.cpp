#include "device/open.hpp"

#include <stdexcept>

#include "device/cpu/cpu_device.hpp"
#include "device/cuda/context.hpp"
#include "device/cuda/cuda_device.hpp"
#include "device/host_limits.hpp"

namespace larmor {
namespace {

OpenedDevice open_cpu(const DeviceRequest& request) {
    const int threads =
        request.threads > 0 ? request.threads : default_threads(request.local, cpu_share());
    return {.device = make_cpu_device(threads)};
}

OpenedDevice open_gpu(const DeviceRequest& request) {
    const auto driver = std::make_shared<const cuda::Driver>();
    const GpuChoice choice = choose_gpu(request.local, driver->gpu_count());
    OpenedDevice opened{.device = make_cuda_device(driver, choice.index)};
    if (request.shared_with_mpi) cuda::keep_context_until_exit(*driver, choice.index);
    if (!choice.warning.empty()) opened.warnings.push_back(choice.warning);
    return opened;
}

}  // namespace

OpenedDevice open_device(const DeviceRequest& request) {
    if (request.kind == DeviceKind::cpu) return open_cpu(request);
    try {
        return open_gpu(request);
    } catch (const std::runtime_error& error) {
        if (request.kind == DeviceKind::cuda) throw;
        OpenedDevice opened = open_cpu(request);
        opened.fallback_reason = error.what();
        if (dynamic_cast<const cuda::NoGpu*>(&error) == nullptr) {
            opened.warnings.push_back("running on the CPU, since the GPU can't be used: " +
                                      opened.fallback_reason);
        }
        return opened;
    }
}

}  // namespace larmor
