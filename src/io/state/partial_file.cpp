#include "io/state/partial_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "comm/together.hpp"
#include "io/state/parallel_file.hpp"

namespace larmor {

PartialStateFile::PartialStateFile(const std::filesystem::path& path, const StateHeader& header,
                                   const Communicator& ranks, const std::optional<IoHints>& hints)
    : path_(partial_path(path)),
      grid_(header.grid),
      is_root_(ranks.is_root()),
      offsets_(header.fields.size() + header.particles.size()) {
    together(ranks, [&] {
        if (!is_root_) return;
        create(header, hints);
        if (ranks.size() > 1) made_.file.sync();
    });
    ranks.broadcast(std::as_writable_bytes(std::span(offsets_)));
    together(ranks, [&] { file_ = File(path_, File::Mode::existing); });
}

void PartialStateFile::create(const StateHeader& header, const std::optional<IoHints>& hints) {
    const StateLayout layout = lay_out(header);
    offsets_ = layout.offsets;
    if (path_.has_parent_path()) create_directories(path_.parent_path());
    // A new file, since a rank of a killed job may still be writing to the old one.
    std::filesystem::remove(path_);
    if (hints && !hints->empty()) create_with_hints(path_, *hints);
    made_.file = File(path_, File::Mode::create);
    if (hints) made_.file.reserve(layout.bytes);
    made_.file.resize(layout.bytes);
    made_.file.write_at(0, layout.head);
}

void PartialStateFile::write(const Piece& piece) {
    for (const Stretch& stretch : stretches_of(piece, grid_))
        file_.write_at(offset_of(piece, stretch), stretch.values);
}

void PartialStateFile::write(const std::vector<ParticleArray>& particles) {
    for (auto offset = offsets_.end() - std::ssize(particles);
         const ParticleArray& array : particles)
        file_.write_at(*offset++ + 8 * array.first * array.dataset.width,
                       std::as_bytes(std::span(array.values)));
}

void PartialStateFile::finish() {
    file_.sync();
    file_ = File();
}

void PartialStateFile::replace_header(const StateHeader& header) {
    if (!is_root_) return;
    const StateLayout layout = lay_out(header);
    if (layout.offsets != offsets_) throw std::logic_error("a new header moved the fields");
    file_.write_at(0, layout.head);
}

// Bytes that were never written read as zero.
void PartialStateFile::expect(const Piece& piece) {
    const auto is_set = [](std::byte value) { return value != std::byte{}; };
    for (const Stretch& stretch : stretches_of(piece, grid_)) {
        const std::span values = stretch.values;
        const auto first = std::ranges::find_if(values, is_set);
        if (first == values.end()) continue;
        const auto last = std::find_if(values.rbegin(), values.rend(), is_set).base() - 1;
        for (const auto at : {first, last})
            witnesses_.push_back({offset_of(piece, stretch) + (at - values.begin()), *at});
    }
}

void PartialStateFile::check_expected() {
    file_.sync();
    file_ = File(path_, File::Mode::existing);  // NFS shows others' writes only to a new opening
    file_.expect_scattered_reads();
    for (const auto& [offset, value] : witnesses_) {
        if (file_.byte_at(offset) == value) continue;
        throw std::runtime_error(fmt::format(
            "cannot write {}: MPI-IO reported no failure, but lost a write", path_.string()));
    }
}

void PartialStateFile::probe() {
    file_.write_at(file_.size(), std::string(std::size_t{1} << 20, 'x'));
    file_.sync();
}

std::int64_t PartialStateFile::offset_of(const Piece& piece, const Stretch& stretch) const {
    return offsets_[piece.field] + stretch.first_cell * bytes_of(grid_.precision);
}

}  // namespace larmor
