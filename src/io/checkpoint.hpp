#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grid/field_store.hpp"
#include "grid/particle_array.hpp"
#include "io/folder_lock.hpp"
#include "io/io_hints.hpp"
#include "io/run_record.hpp"

namespace larmor {

class Communicator;

namespace checkpoint_files {
inline constexpr const char* latest = "checkpoint.h5";
inline constexpr const char* previous = "checkpoint.previous.h5";
inline constexpr const char* damaged = "checkpoint.damaged.h5";
std::string kept(int number);  // "checkpoint.kept.1.h5"
}  // namespace checkpoint_files

// A checkpoint's header.
struct Checkpoint {
    std::filesystem::path path;
    Geometry grid;
    std::vector<std::string> fields;
    RunRecord record;
    std::uint64_t checksum = 0;
    std::vector<ParticleDataset> particles;
};

// How much of a checkpoint is read on opening it. The checksum needs the whole.
enum class Check { header, whole };

class DamagedCheckpoint : public InputError {
public:
    using InputError::InputError;
};

// Everything below is collective, and fails alike on every rank.

// Writes folder/checkpoint.h5, and keeps the one before as checkpoint.previous.h5. A kill or a
// failure at any moment leaves the last good one under one of the two names.
void write_checkpoint(const std::filesystem::path& folder, FieldStore& state,
                      const RunRecord& record, const Communicator& ranks, const IoHints& hints = {},
                      const FolderLock& lock = {},
                      const std::vector<ParticleArray>& particles = {});

// Gives nothing if the file is missing. Throws DamagedCheckpoint, a plain InputError if its format
// is newer than ours or we may not read it, or std::runtime_error if reads keep failing.
std::optional<Checkpoint> open_checkpoint(const std::filesystem::path& path,
                                          const Communicator& ranks, Check check = Check::whole);

// Fills the store's fields by name, returns this rank's share of the particles, and checks the
// checksum in the same pass. Throws as above.
std::vector<ParticleArray> load_checkpoint(const Checkpoint& checkpoint, FieldStore& state,
                                           const Communicator& ranks, const IoHints& hints = {});

struct ResumePoint {
    std::optional<Checkpoint> checkpoint;  // empty if the folder has none
    std::string fallback;                  // for the log: why the previous one was taken, if it was
};

// The newest good checkpoint of a run. Changes no file. Throws InputError if there are
// checkpoints but none is good.
ResumePoint find_checkpoint(const std::filesystem::path& folder, const Communicator& ranks,
                            Check check = Check::whole);

// Call once the resume is certain. After a fallback it moves the damaged file aside, to
// checkpoint.damaged.h5, so that the next write doesn't put it in the good one's place.
void set_aside_damaged(const ResumePoint& point, const Communicator& ranks);

// Gives a checkpoint a second name, which later ones don't take, and returns it. Not collective.
std::filesystem::path keep_checkpoint(const std::filesystem::path& path);

}  // namespace larmor
