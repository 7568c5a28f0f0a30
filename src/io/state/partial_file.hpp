#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/files.hpp"
#include "io/io_hints.hpp"
#include "io/state/header.hpp"
#include "io/state/pieces.hpp"

namespace larmor {

class Communicator;

// A state file being written under partial_path(path). The root gives it its header and its whole
// size before another rank opens it: an NFS client zeroes the rest of a page that it takes to lie
// beyond the end. The destructor removes the file unless it has been renamed.
class PartialStateFile {
public:
    // Collective. With `hints` the file is made for MPI-IO to fill, and its space is reserved.
    PartialStateFile(const std::filesystem::path& path, const StateHeader& header,
                     const Communicator& ranks, const std::optional<IoHints>& hints = std::nullopt);
    PartialStateFile(const PartialStateFile&) = delete;
    PartialStateFile& operator=(const PartialStateFile&) = delete;

    // These three call neither MPI nor HDF5, so another thread may do them.
    void write(const Piece& piece);
    void write(const std::vector<ParticleArray>& particles);  // as in the header
    void finish();                                            // puts this rank's writes on the disk

    // For a header that differs from the first only in its checksum.
    void replace_header(const StateHeader& header);

    // Open MPI's collective writes may fail and report success. So a few bytes of each piece that
    // MPI-IO is given are noted, and looked for once it has closed the file.
    void expect(const Piece& piece);
    void check_expected();

    // Throws the system's reason, if the file can't grow. MPI-IO seldom gives it.
    void probe();

private:
    // Removes the file on the root, also when the constructor fails.
    struct Made {
        File file;
        ~Made() { file.remove(); }
    };

    struct Witness {
        std::int64_t offset;
        std::byte value;
    };

    void create(const StateHeader& header, const std::optional<IoHints>& hints);
    std::int64_t offset_of(const Piece& piece, const Stretch& stretch) const;

    std::filesystem::path path_;
    Geometry grid_;
    bool is_root_;
    std::vector<std::int64_t> offsets_;
    std::vector<Witness> witnesses_;
    Made made_;
    File file_;
};

}  // namespace larmor
