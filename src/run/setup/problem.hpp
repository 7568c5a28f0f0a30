#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "acc/emit/target.hpp"
#include "acc/ir/program.hpp"
#include "case/case.hpp"
#include "io/named_texts.hpp"
#include "run/setup/analysis_plan.hpp"
#include "run/setup/cadence.hpp"
#include "run/setup/particle_plan.hpp"
#include "run/setup/seed_field.hpp"
#include "run/setup/source_limit.hpp"

namespace larmor {

enum class Purpose {
    run,       // all that the case asks for
    stepping,  // no diagnostics, outputs or checks of a fixed dt, so fewer kernels
};

// The measurement gives the least and the greatest value of each range.
struct TableChecks {
    std::optional<int> group;
    std::vector<acc::TableRange> ranges;
};

// What a run takes over, and what its caller will ask of it beside the case.
struct Continuation {
    std::optional<std::vector<std::string>> fields;  // [initial] sets only the others
    std::optional<std::vector<ParticleDataset>> particles;
    std::vector<std::string> expressions;
};

// One of Continuation::expressions, as a group of the workload.
struct Evaluation {
    bool is_of_cells = false;  // a sample, and not a measurement
    int group = 0, components = 1;
    TableChecks table_checks;
};

// A case and its model, checked and lowered to kernels. It needs no device and no ranks.
struct Problem {
    // Throws InputError.
    Problem(const CaseDocument& document, LoadedCase loaded, Purpose purpose,
            const Continuation& continuation = {});

    Cadence series_cadence() const;
    std::int64_t snapshot_bytes_a_cell() const;
    acc::Backend planned_backend() const;  // a GPU's, unless the case asks for the CPU

    CaseDocument document;
    Case settings;
    std::vector<acc::SourceText> sources;
    NamedTexts parameters, constants;  // the second with kf
    double kf = 0;
    std::vector<std::string> warnings;

    std::vector<std::string> fields;       // those of the state
    std::vector<std::string> initialized;  // those that [initial] sets
    std::vector<std::string> replaced;     // of those, the ones set without their stored value
    std::vector<std::string> diagnostics;
    std::vector<std::string> reports;
    std::vector<SeedField> seeds;
    std::optional<double> fixed_dt;

    // Groups of the workload.
    std::optional<int> series_group;    // the diagnostics, the reports, then any time.stop_when
    std::optional<int> limit_group;     // the stable step, to hold against a fixed one
    std::optional<int> snapshot_group;  // without it a snapshot holds the state
    std::optional<SourceTrial> source_trial;
    TableChecks table_checks;
    std::vector<Evaluation> evaluations;
    AnalysisPlan analysis;
    ParticlePlan particles;

    acc::Program program;  // last, since making it fills in the members above
};

}  // namespace larmor
