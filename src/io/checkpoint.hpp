#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grid/field_store.hpp"
#include "io/run_record.hpp"

namespace larmor {

class Communicator;

namespace checkpoint_files {
inline constexpr const char* latest = "checkpoint.h5";
inline constexpr const char* previous = "checkpoint.previous.h5";
inline constexpr const char* damaged = "checkpoint.damaged.h5";
}  // namespace checkpoint_files

// A checkpoint whose checksum is right. read_fields (io/state_reader.hpp) loads its fields.
struct Checkpoint {
    std::filesystem::path path;
    Geometry grid;
    std::vector<std::string> fields;
    RunRecord record;
};

class DamagedCheckpoint : public InputError {
public:
    using InputError::InputError;
};

// Everything below is collective, and fails alike on every rank.

// Writes folder/checkpoint.h5, and keeps the one before as checkpoint.previous.h5. A kill or a
// failure at any moment leaves the last good one under one of the two names.
void write_checkpoint(const std::filesystem::path& folder, FieldStore& state,
                      const RunRecord& record, const Communicator& ranks);

// Reads the whole file to check it. Gives nothing if it is missing. Throws DamagedCheckpoint, or
// a plain InputError if its format is newer than ours or we may not read it.
std::optional<Checkpoint> open_checkpoint(const std::filesystem::path& path,
                                          const Communicator& ranks);

struct ResumePoint {
    std::optional<Checkpoint> checkpoint;  // empty if the folder has none
    std::string fallback;                  // for the log: why the previous one was taken, if it was
};

// The newest good checkpoint of a run. Changes no file. Throws InputError if there are
// checkpoints but none is good.
ResumePoint find_checkpoint(const std::filesystem::path& folder, const Communicator& ranks);

// Call once the resume is certain. After a fallback it moves the damaged file aside, to
// checkpoint.damaged.h5, so that the next write doesn't put it in the good one's place.
void set_aside_damaged(const ResumePoint& point, const Communicator& ranks);

}  // namespace larmor
