// The double of libnvrtc. Its "CUBIN" is a shared object for the host, which only the double of
// libcuda can load. Its log gives no registers or spills, as it knows none.

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "acc/toolchain/host_compiler.hpp"
#include "acc/toolchain/nvrtc_api.hpp"
#include "doubles/nvrtc/translate.hpp"
#include "doubles/setting.hpp"
#include "doubles/twin.hpp"

namespace larmor::acc::nvrtc {

struct OpaqueProgram {
    std::string source;
    std::string log;
    std::string image;
};

namespace {

constexpr Result error_compilation = 6;
constexpr std::array known_capabilities = {75, 80, 86, 89, 90, 100, 120};

unsigned long long capability_in(const std::vector<std::string>& options) {
    const std::string prefix = "--gpu-architecture=sm_";
    for (const std::string& option : options) {
        if (option.starts_with(prefix)) return std::stoull(option.substr(prefix.size()));
    }
    throw std::runtime_error("a CUBIN needs a real architecture");
}

std::string build_image(const std::string& source, const std::vector<std::string>& options) {
    // Without start files the module has no zero-filled data but its shared memory.
    std::vector<std::string> flags = {"-O1", "-w", "-fvisibility=hidden", "-nostartfiles"};
    if (std::count(options.begin(), options.end(), "--fmad=false") == 0) {
        flags.insert(flags.end(), {"-O2", "-ffp-contract=fast"});  // as the real one contracts
    }
    const std::string object = HostCompiler().compile(doubles::translate_to_host(source), flags);
    const larmor_twin::ImageHeader header{.capability = capability_in(options),
                                          .bytes = object.size()};
    return std::string(reinterpret_cast<const char*>(&header), sizeof header) + object;
}

}  // namespace

LARMOR_EXPORT Result nvrtcVersion(int* major, int* minor) {
    const auto version = static_cast<int>(doubles::setting("NVRTC_VERSION", 13000));
    *major = version / 1000;
    *minor = version % 1000 / 10;
    return success;
}

LARMOR_EXPORT const char* nvrtcGetErrorString(Result result) {
    return result == success ? "NVRTC_SUCCESS" : "NVRTC_ERROR_COMPILATION";
}

LARMOR_EXPORT Result nvrtcGetNumSupportedArchs(int* count) {
    *count = known_capabilities.size();
    return success;
}

LARMOR_EXPORT Result nvrtcGetSupportedArchs(int* capabilities) {
    std::copy(known_capabilities.begin(), known_capabilities.end(), capabilities);
    return success;
}

LARMOR_EXPORT Result nvrtcCreateProgram(Program* program, const char* source, const char* /*name*/,
                                        int /*header_count*/, const char* const* /*headers*/,
                                        const char* const* /*header_names*/) {
    *program = new OpaqueProgram{.source = source};
    return success;
}

LARMOR_EXPORT Result nvrtcDestroyProgram(Program* program) {
    delete *program;
    *program = nullptr;
    return success;
}

LARMOR_EXPORT Result nvrtcCompileProgram(Program program, int count, const char* const* options) {
    try {
        program->image = build_image(program->source, {options, options + count});
        return success;
    } catch (const std::exception& error) {
        program->log = error.what();
        return error_compilation;
    }
}

LARMOR_EXPORT Result nvrtcGetProgramLogSize(Program program, std::size_t* size) {
    *size = program->log.size() + 1;
    return success;
}

LARMOR_EXPORT Result nvrtcGetProgramLog(Program program, char* log) {
    std::memcpy(log, program->log.c_str(), program->log.size() + 1);
    return success;
}

LARMOR_EXPORT Result nvrtcGetCUBINSize(Program program, std::size_t* size) {
    *size = program->image.size();
    return success;
}

LARMOR_EXPORT Result nvrtcGetCUBIN(Program program, char* image) {
    program->image.copy(image, program->image.size());
    return success;
}

#define LARMOR_CHECK(function, parameters) \
    static_assert(std::is_same_v<decltype(&(function)), decltype(Api::function)>);
LARMOR_NVRTC_FUNCTIONS(LARMOR_CHECK)

}  // namespace larmor::acc::nvrtc
