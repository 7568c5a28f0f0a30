#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "grid/field_store.hpp"
#include "grid/particle_array.hpp"
#include "io/folder_lock.hpp"
#include "io/named_texts.hpp"

namespace larmor {

class Communicator;

inline constexpr std::int64_t most_snapshot_buffer_bytes = std::int64_t{1} << 31;

struct SnapshotOptions {
    std::optional<Precision> precision;        // the grid's unless given
    std::optional<std::int64_t> resumed_step;  // keep those up to this step; without it, keep none
    std::int64_t buffer_bytes =
        most_snapshot_buffer_bytes;    // a rank writes what exceeds it at once
    std::int64_t resumed_count = 0;    // count() at that step, lest moved snapshots' numbers recur
    NamedTexts parameters, constants;  // stored in each snapshot
    FolderLock lock;
    std::string series = "snapshots";  // names the folder and its index
};

// folder/snapshots/NNNNNN.h5 and folder/snapshots.xdmf. A thread drains each snapshot while the
// run goes on. All but count() are collective, and fail alike on every rank.
class SnapshotWriter {
public:
    // Removes the snapshots that are not to be kept, and rebuilds the index. Makes no file or
    // folder before the first write.
    SnapshotWriter(const std::filesystem::path& folder, const SnapshotOptions& options,
                   const Communicator& ranks);
    ~SnapshotWriter();  // not collective: it discards an unfinished snapshot

    // Finishes the one before, then copies the fields.
    void write(FieldStore& fields, double time, std::int64_t step,
               std::vector<ParticleArray> particles = {});

    // The same, with no field.
    void write(const Geometry& grid, double time, std::int64_t step,
               std::vector<ParticleArray> particles);

    // Waits for the snapshot being drained, if any, gives it its name and adds it to the index.
    // Call it before each checkpoint and at the end of the run.
    void finish();

    // Does as much of finish() as needs no waiting. Costs one small reduction while a snapshot
    // is unfinished and nothing otherwise, so it can follow every step.
    void finish_if_drained();

    std::int64_t count() const;  // the number that the next snapshot will have

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace larmor
