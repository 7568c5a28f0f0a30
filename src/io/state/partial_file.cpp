#include "io/state/partial_file.hpp"

#include <stdexcept>

#include "comm/together.hpp"

namespace larmor {

PartialStateFile::Cleanup::~Cleanup() {
    std::error_code ignored;
    if (!path.empty()) std::filesystem::remove(path, ignored);
}

PartialStateFile::PartialStateFile(const std::filesystem::path& path, const StateHeader& header,
                                   const Communicator& ranks)
    : grid_(header.grid), is_root_(ranks.is_root()) {
    const std::filesystem::path partial = partial_path(path);
    together(ranks, [&] {
        if (!is_root_) return;
        layout_ = lay_out(header);
        if (path.has_parent_path()) create_directories(path.parent_path());
        // A new file, since a rank of a killed job may still be writing to the old one.
        std::filesystem::remove(partial);
        cleanup_.path = partial;
        file_ = File(partial, File::Mode::truncate);
    });
    layout_.offsets.resize(header.fields.size());
    ranks.broadcast(std::as_writable_bytes(std::span(layout_.offsets)));
    together(ranks, [&] {
        if (!is_root_) file_ = File(partial, File::Mode::existing);
    });
}

void PartialStateFile::write(const Piece& piece) {
    for (const Stretch& stretch : stretches_of(piece, grid_)) {
        file_.write_at(
            layout_.offsets[piece.field] + stretch.first_cell * bytes_of(grid_.precision),
            stretch.values);
    }
}

void PartialStateFile::replace_header(const StateHeader& header) {
    if (!is_root_) return;
    StateLayout layout = lay_out(header);
    if (layout.offsets != layout_.offsets) throw std::logic_error("a new header moved the fields");
    layout_ = std::move(layout);
}

void PartialStateFile::finish() {
    file_.write_at(0, layout_.head);
    file_.sync();
    file_ = File();
}

}  // namespace larmor
