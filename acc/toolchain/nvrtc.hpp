#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace larmor::acc {

// What ptxas says of a module. With several functions, each figure is the largest.
struct KernelResources {
    std::int64_t registers = 0;
    std::int64_t stack_bytes = 0;
    std::int64_t spill_store_bytes = 0;
    std::int64_t shared_bytes = 0;  // static only
};

KernelResources parse_ptxas_log(const std::string& log);

struct Cubin {
    std::string bytes;
    KernelResources resources;
};

// A CUDA release, such as 12.4.
struct CudaVersion {
    int major = 0;
    int minor = 0;

    std::string text() const { return std::to_string(major) + "." + std::to_string(minor); }
};

// LARMOR_CUDA_LIBRARIES: when set, libcuda and libnvrtc come from this folder and no other.
std::optional<std::filesystem::path> cuda_libraries_folder();

// NVIDIA's run-time compiler, release 12 or 13. It needs no GPU and no driver.
class Nvrtc {
public:
    // Loads it from `folder`. Given none, looks in CUDA_HOME, CUDA_PATH, the conda environment,
    // beside nvcc, in /usr/local/cuda and on the loader's path, and prefers a release up to
    // `newest_major`, which is what the driver can run. Throws std::runtime_error if there is none.
    explicit Nvrtc(const std::optional<std::filesystem::path>& folder = cuda_libraries_folder(),
                   int newest_major = 13);

    CudaVersion version() const;
    const std::filesystem::path& path() const;

    // Throws std::runtime_error, with the mend, if this release doesn't know the architecture.
    void require(const std::string& architecture) const;

    // All but the source that decides what `compile` gives.
    std::string identity(const std::string& architecture) const;

    // For a real architecture, such as "sm_90", with IEEE arithmetic and no contraction.
    // Safe to call from several threads.
    Cubin compile(const std::string& source, const std::string& architecture) const;

private:
    struct Library;
    std::shared_ptr<const Library> library_;
};

}  // namespace larmor::acc
