#pragma once

#include <filesystem>
#include <vector>

#include "io/files.hpp"
#include "io/state/header.hpp"
#include "io/state/pieces.hpp"

namespace larmor {

class Communicator;

// A state file being written under partial_path(path). `write` and `finish` call neither MPI nor
// HDF5, so another thread may do them. The destructor removes the file unless it has been renamed.
class PartialStateFile {
public:
    // Collective.
    PartialStateFile(const std::filesystem::path& path, const StateHeader& header,
                     const Communicator& ranks);
    PartialStateFile(const PartialStateFile&) = delete;
    PartialStateFile& operator=(const PartialStateFile&) = delete;

    void write(const Piece& piece);

    // For a header that differs from the first only in its checksum. Calls HDF5.
    void replace_header(const StateHeader& header);

    // Puts this rank's writes on the disk, and on the root the header too.
    void finish();

private:
    // Removes the file on the root, also when the constructor fails.
    struct Cleanup {
        std::filesystem::path path;
        ~Cleanup();
    };

    Geometry grid_;
    bool is_root_;
    StateLayout layout_;  // the head only on the root
    Cleanup cleanup_;
    File file_;
};

}  // namespace larmor
