// The passes, in order: from a model's equations and a workload to kernels and lists of tasks.

#include "acc/passes/lower.hpp"

#include <utility>

#include "acc/passes/add_scratch_fields.hpp"
#include "acc/passes/date_time_means.hpp"
#include "acc/passes/extract_arguments.hpp"
#include "acc/passes/fill_halos.hpp"
#include "acc/passes/filter_rings.hpp"
#include "acc/passes/fold_powers.hpp"
#include "acc/passes/form_fmas.hpp"
#include "acc/passes/keep_costly_values.hpp"
#include "acc/passes/kernel_checks.hpp"
#include "acc/passes/outline.hpp"
#include "acc/passes/outline_particles.hpp"
#include "acc/passes/overlap_reductions.hpp"
#include "acc/passes/particle_scheme.hpp"
#include "acc/passes/settle_made_fields.hpp"
#include "acc/passes/split_rounds.hpp"
#include "acc/passes/trace_data.hpp"
#include "acc/passes/widen_reductions.hpp"

namespace larmor::acc {

Program lower(Equations equations, Workload workload, const PassObserver& observer) {
    Program program{.equations = std::move(equations)};
    const auto run = [&](std::string_view name, const auto& pass) {
        pass(program);
        if (observer) observer(name, program);
    };
    const auto on_each_kernel = [](auto pass) {
        return [pass](Program& whole) {
            for (Kernel& kernel : whole.kernels) pass(kernel);
        };
    };
    const auto extract = [&](Kernel& kernel) { extract_arguments(program.equations, kernel); };

    run("settle made fields",
        [&](Program& whole) { settle_made_fields(whole.equations, workload); });
    run("date time means", [](Program& whole) { date_time_means(whole.equations); });
    run("fold powers", [](Program& whole) { fold_powers(whole.equations); });
    run("keep costly values", [](Program& whole) { keep_costly_values(whole.equations); });
    std::vector<std::vector<ParticleStore>> particle_substeps;
    run("write particle scheme", [&](Program& whole) {
        particle_substeps = write_particle_scheme(whole.equations, workload);
    });
    run("add scratch fields",
        [&](Program& whole) { add_scratch_fields(whole.equations, workload); });
    run("outline", [&](Program& whole) { outline(whole, workload); });
    run("outline particles",
        [&](Program& whole) { outline_particles(whole, workload, particle_substeps); });
    run("filter rings", filter_rings);
    run("split rounds", split_rounds);
    run("overlap reductions", overlap_reductions);
    run("extract arguments", on_each_kernel(extract));
    run("widen reductions", widen_reductions);
    run("form fmas", on_each_kernel(form_fmas));
    run("check limits", on_each_kernel(check_limits));
    run("fill halos", fill_halos);
    run("trace data", trace_data);
    run("warn of overflow", warn_of_overflow);
    return program;
}

}  // namespace larmor::acc
