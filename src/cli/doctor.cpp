#include <H5public.h>
#include <fmt/core.h>

#include "acc/toolchain/files.hpp"
#include "cli/commands.hpp"
#include "comm/cuda_aware.hpp"
#include "comm/together.hpp"
#include "device/probe.hpp"
#include "run/format.hpp"
#include "run/run.hpp"

namespace larmor {
namespace {

Finding mpi_finding(const Communicator& ranks) {
    const bool cuda_aware = mpi_supports_cuda().value_or(false);
    return {"MPI", true,
            fmt::format("{}, {}; {}", mpi_library_version(), format_count(ranks.size(), "rank"),
                        cuda_aware ? "CUDA-aware"
                                   : "not CUDA-aware, so halos between GPUs pass through the host "
                                     "(scripts/build --conda gets one that is)")};
}

Finding hdf5_finding() {
    unsigned major = 0, minor = 0, release = 0;
    const bool works = H5get_libversion(&major, &minor, &release) >= 0;
    return {"HDF5", works, fmt::format("{}.{}.{}, parallel", major, minor, release)};
}

// All the parts together, on the device that a run would take.
Finding trial_run() {
    try {
        const acc::TemporaryFolder folder;
        acc::write_bytes(folder.path() / "decay.ac", "field c;\nddt c = c[1, 0, 0] - 2 * c;\n");
        Setup setup(
            CaseDocument::from_text("model = 'decay.ac'\ngrid.cells = 8\ninitial.c = 1\n"
                                    "time = { dt = 0.1, steps = 2 }\n",
                                    "the trial case", folder.path()));
        const std::string device = setup.hardware.device().description();
        const Communicator self = Communicator::self();
        Log silent;
        run_case(std::move(setup), folder.path(), Reuse::refuse, self, silent);
        const bool stored = find_checkpoint(folder.path(), self).checkpoint.has_value();
        return {"trial run", stored, "compiled, stepped and wrote a checkpoint on " + device};
    } catch (const std::exception& error) {
        return {"trial run", false, error.what()};
    }
}

}  // namespace

Status doctor_command(Job& job) {
    std::vector<Finding> findings = probe_devices();
    const Communicator& ranks = job.ranks();
    findings.insert(findings.end(), {mpi_finding(ranks), hdf5_finding(), trial_run()});

    Log& log = job.open_log();
    for (const Finding& finding : findings) {
        log.note(fmt::format("{:<3} {:<13} {}", finding.works ? "ok" : "no", finding.subject,
                             finding.detail));
    }
    // A missing GPU or cache is no fault, as long as a run works.
    together(ranks, [&] {
        if (findings.back().works) return;
        throw std::runtime_error("Larmor can't run here: " + findings.back().detail);
    });
    return Status::finished;
}

}  // namespace larmor
