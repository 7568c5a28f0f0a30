#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "acc/sema/model.hpp"
#include "base/geometry.hpp"
#include "base/snippet.hpp"
#include "case/analysis_settings.hpp"
#include "case/case_document.hpp"
#include "case/output_times.hpp"
#include "case/particles.hpp"
#include "comm/methods.hpp"
#include "engine/stream_schedule.hpp"

namespace larmor {

// A random field whose energy spectrum goes as k^slope, and as k^tail beyond a peak.
struct SeedSettings {
    std::string field;  // a scalar, a component or a vector
    Place place;
    double rms = 0;
    bool of_curl = false;           // the rms and the spectrum are those of the field's curl
    std::array<double, 2> shell{};  // bounds on |k|
    double slope = 0;
    std::optional<double> peak;
    double tail = -5. / 3;
    double helicity = 0;
};

struct InitialSettings {
    std::optional<std::filesystem::path> file;  // may not exist: a resumed run doesn't need it
    double time = 0;
    std::vector<SeedSettings> seeds;  // laid down after the file; each has a line in `values`
    std::vector<Binding> values;
};

// All are optional here: whether a run can end or can find a step is the caller's question.
struct TimeSettings {
    std::optional<double> end;
    std::optional<std::int64_t> steps;
    std::optional<double> dt;
    std::optional<double> dt_max;
    double courant = 0.9;
    std::optional<double> source_courant;  // the scheme's own unless given
    bool always_check = false;
    std::optional<acc::TimeScheme> scheme;  // the model's unless given
    std::optional<double> walltime;         // seconds
    std::optional<Snippet> stop_when;
};

struct OutputSettings {
    std::optional<OutputTimes> series_every, snapshot_every, checkpoint_every;
    std::optional<double> checkpoint_walltime;    // seconds
    std::vector<Binding> snapshot_fields;         // for Model::cell_values; empty means the state
    std::optional<Precision> snapshot_precision;  // the grid's unless given
    bool snapshot_cartesian = true;  // on a curved grid, with positions and vectors for ParaView
    std::optional<OutputTimes> trajectories_every;
    std::optional<std::int64_t> trajectories_count;  // the first so many of each species
    std::vector<Binding> trajectories;               // what is recorded beside their variables
    bool timeline = false;
    std::map<std::string, std::string> checkpoint_hints;  // for MPI-IO
};

struct ParallelSettings {
    enum class Device { automatic, cpu, cuda };
    enum class Mapping { morton, rows };
    enum class Buffers { automatic, direct, staged };

    Device device = Device::automatic;
    std::optional<int> threads;
    std::optional<Int3> ranks;
    std::optional<int> ranks_per_node;
    bool overlap = true;
    Mapping mapping = Mapping::morton;
    Buffers buffers = Buffers::automatic;
    std::optional<StreamSchedule> streams;  // empty for "auto"
    std::optional<bool> tune;               // empty for "auto"
    TransportKind transport = TransportKind::p2p;
    Collective transpose, reduction;
};

// A case with every key known and every number evaluated and in range.
struct Case {
    std::vector<acc::ModelReference> models;
    std::uint64_t seed = 1;
    Geometry grid;
    InitialSettings initial;
    std::vector<acc::ForcingSettings> forcings;
    std::map<std::string, ParticleSettings> particles;
    TimeSettings time;
    std::vector<Binding> diagnostics;  // in the order written
    OutputSettings output;
    AnalysisSettings analysis;
    ParallelSettings parallel;

    // Where the value of a key such as "time.dt" was written, for an InputError about it. For a
    // key that was left out, it is the place of its table or else just the file.
    Place place_of(const std::string& key) const;

    std::map<std::string, Place> places;
};

struct LoadedCase {
    Case settings;
    acc::Model model;
};

// Checks the case and makes its model. The expressions kept as Binding or Snippet are checked
// when the caller hands them to the model. Throws InputError.
LoadedCase load_case(const CaseDocument& document);

}  // namespace larmor
