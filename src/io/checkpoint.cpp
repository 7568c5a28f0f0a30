#include "io/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "comm/together.hpp"
#include "io/files.hpp"
#include "io/state/checksum.hpp"
#include "io/state/gather.hpp"
#include "io/state/partial_file.hpp"
#include "io/state/stored_field.hpp"

namespace larmor {
namespace {

std::uint64_t whole_checksum(const StateHeader& header, std::uint64_t share,
                             const Communicator& ranks) {
    const std::vector<std::uint64_t> shares = ranks.allgather(share);
    return std::accumulate(shares.begin(), shares.end(), checksum_of_header(header));
}

// Through a hard link where there are any, so that the latest keeps its name until it is replaced.
void keep_as_previous(const std::filesystem::path& latest, const std::filesystem::path& previous) {
    const std::filesystem::path link = partial_path(previous);
    std::error_code no_link;
    std::filesystem::remove(link);
    create_hard_link(latest, link, no_link);
    rename_durably(no_link ? latest : link, previous);
    std::filesystem::remove(link);  // renaming leaves it if both names were of one file already
}

// This rank's share of the sum over the fields: a run of pieces of each.
std::uint64_t checksum_of_share(const std::filesystem::path& path, const StateHeader& header,
                                const Communicator& ranks) {
    const Geometry& grid = header.grid;
    const std::vector<Box> pieces = pieces_of({{}, grid.cells});
    const std::size_t begin = pieces.size() * ranks.rank() / ranks.size();
    const std::size_t end = pieces.size() * (ranks.rank() + 1) / ranks.size();
    const h5::ReadOnlyFile file(path);
    std::vector<std::byte> values;
    std::uint64_t sum = 0;
    for (int index = 0; index < std::ssize(header.fields); ++index) {
        const StoredField field(file, header.fields[index], grid.cells);
        for (const Box& box : std::span(pieces).subspan(begin, end - begin)) {
            values.resize(box.cells() * bytes_of(grid.precision));
            field.read(box, box, grid.precision, values.data());
            sum += checksum_of_piece({index, box, values}, header);
        }
    }
    return sum;
}

// What the lowest rank that found any damage found.
std::string first_finding(std::string finding, const Communicator& ranks) {
    const std::int64_t finder =
        ranks.allreduce(std::int64_t{finding.empty() ? ranks.size() : ranks.rank()}, Reduce::min);
    if (finder < ranks.size()) ranks.broadcast(finding, static_cast<int>(finder));
    return finding;
}

}  // namespace

void write_checkpoint(const std::filesystem::path& folder, FieldStore& state,
                      const RunRecord& record, const Communicator& ranks) {
    const std::filesystem::path latest = folder / checkpoint_files::latest;
    StateHeader header{state.geometry(), state.names(), record, 0};
    PartialStateFile file(latest, header, ranks);
    std::uint64_t share = 0;
    gather_pieces(state, header.grid.precision, ranks, [&](const Piece& piece) {
        share += checksum_of_piece(piece, header);
        file.write(piece);
    });
    header.checksum = whole_checksum(header, share, ranks);
    together(ranks, [&] {
        file.replace_header(header);
        file.finish();
    });
    together(ranks, [&] {
        if (!ranks.is_root()) return;
        if (exists(latest)) keep_as_previous(latest, folder / checkpoint_files::previous);
        rename_durably(partial_path(latest), latest);
    });
}

std::optional<Checkpoint> open_checkpoint(const std::filesystem::path& path,
                                          const Communicator& ranks) {
    std::error_code ignored;
    const bool missing = status(path, ignored).type() == std::filesystem::file_type::not_found;
    if (ranks.broadcast_value(missing)) return std::nullopt;

    StateHeader header;
    std::uint64_t share = 0;
    std::string damage;
    together(ranks, [&] {
        try {
            header = read_header(path);
            if (!header.checksum)
                throw h5::Error("it has no checksum, so it can serve only as initial.file");
            share = checksum_of_share(path, header, ranks);
        } catch (const h5::Error& error) {
            damage = error.what();
        }
    });
    if (whole_checksum(header, share, ranks) != header.checksum && damage.empty()) {
        damage = "its contents don't match its checksum";
    }
    damage = first_finding(damage, ranks);
    if (!damage.empty())
        throw DamagedCheckpoint(fmt::format("{} is damaged: {}", path.string(), damage));
    return Checkpoint{path, header.grid, std::move(header.fields), std::move(header.record)};
}

ResumePoint find_checkpoint(const std::filesystem::path& folder, const Communicator& ranks) {
    std::vector<std::string> findings;
    bool damaged = false;
    for (const std::filesystem::path& path :
         {folder / checkpoint_files::latest, folder / checkpoint_files::previous}) {
        try {
            if (std::optional<Checkpoint> found = open_checkpoint(path, ranks)) {
                if (findings.empty()) return {std::move(found)};
                const std::int64_t step = found->record.step;
                return {std::move(found), fmt::format("{}; taking the one before, {}, from step {}",
                                                      findings[0], path.string(), step)};
            }
            findings.push_back(path.string() + " is missing");
        } catch (const DamagedCheckpoint& error) {
            findings.emplace_back(error.what());
            damaged = true;
        }
    }
    together(ranks, [&] {
        if (!damaged) return;
        throw InputError(
            fmt::format("no checkpoint can be resumed: {}; restore one from a backup, or start "
                        "a new run with a snapshot as initial.file",
                        fmt::join(findings, "; ")));
    });
    return {};
}

void set_aside_damaged(const ResumePoint& point, const Communicator& ranks) {
    together(ranks, [&] {
        if (!ranks.is_root() || !point.checkpoint || point.fallback.empty()) return;
        const std::filesystem::path folder = point.checkpoint->path.parent_path();
        if (exists(folder / checkpoint_files::latest))
            rename_durably(folder / checkpoint_files::latest, folder / checkpoint_files::damaged);
    });
}

}  // namespace larmor
