#include "io/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <numeric>

#include "comm/together.hpp"
#include "io/files.hpp"
#include "io/state/checkpoint_fields.hpp"
#include "io/state/checksum.hpp"
#include "io/state/hdf5.hpp"
#include "io/state/stored_particles.hpp"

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

// What the lowest rank that found any damage found.
std::string first_finding(std::string finding, const Communicator& ranks) {
    const std::int64_t finder =
        ranks.allreduce(std::int64_t{finding.empty() ? ranks.size() : ranks.rank()}, Reduce::min);
    if (finder < ranks.size()) ranks.broadcast(finding, static_cast<int>(finder));
    return finding;
}

// Throws DamagedCheckpoint on all ranks if `read` finds damage on any.
void look_for_damage(const std::filesystem::path& path, const Communicator& ranks,
                     const std::function<void()>& read) {
    std::string damage;
    together(ranks, [&] {
        try {
            read();
        } catch (const h5::Error& error) {
            damage = error.what();
        }
    });
    damage = first_finding(damage, ranks);
    if (!damage.empty())
        throw DamagedCheckpoint(fmt::format("{} is damaged: {}", path.string(), damage));
}

std::vector<ParticleArray> read_all_particles(const std::filesystem::path& path,
                                              const StateHeader& header,
                                              const Communicator& ranks) {
    std::vector<ParticleArray> arrays;
    if (header.particles.empty()) return arrays;
    look_for_damage(path, ranks, [&] {
        h5::read_file(path, [&](hid_t file) {
            arrays.clear();
            for (const ParticleDataset& dataset : header.particles)
                arrays.push_back(read_share(file, dataset, ranks.rank(), ranks.size()));
        });
    });
    return arrays;
}

std::uint64_t share_of(const std::vector<ParticleArray>& particles) {
    std::uint64_t share = 0;
    for (const ParticleArray& array : particles) share += checksum_of_particles(array);
    return share;
}

void check_values(const std::filesystem::path& path, const StateHeader& header,
                  const Communicator& ranks) {
    std::uint64_t share = share_of(read_all_particles(path, header, ranks));
    look_for_damage(path, ranks, [&] { share += read_share_alone(path, header, ranks); });
    if (whole_checksum(header, share, ranks) == header.checksum) return;
    throw DamagedCheckpoint(path.string() + " is damaged: its contents don't match its checksum");
}

}  // namespace

std::string checkpoint_files::kept(int number) {
    return fmt::format("checkpoint.kept.{}.h5", number);
}

void write_checkpoint(const std::filesystem::path& folder, FieldStore& state,
                      const RunRecord& record, const Communicator& ranks, const IoHints& hints,
                      const FolderLock& lock, const std::vector<ParticleArray>& particles) {
    const std::filesystem::path latest = folder / checkpoint_files::latest;
    StateHeader header{state.geometry(), state.names(), record, 0, datasets_of(particles)};
    together(ranks, [&] { lock.confirm(); });
    PartialStateFile file(latest, header, ranks, hints);
    const std::uint64_t share =
        write_collectively(partial_path(latest), file, header, state, hints, ranks);
    header.checksum = whole_checksum(header, share + share_of(particles), ranks);
    together(ranks, [&] {
        file.write(particles);
        file.replace_header(header);
        file.finish();
    });
    together(ranks, [&] {
        if (!ranks.is_root()) return;
        lock.confirm();
        if (exists(latest)) keep_as_previous(latest, folder / checkpoint_files::previous);
        rename_durably(partial_path(latest), latest);
    });
}

std::optional<Checkpoint> open_checkpoint(const std::filesystem::path& path,
                                          const Communicator& ranks, Check check) {
    std::error_code ignored;
    const bool missing = status(path, ignored).type() == std::filesystem::file_type::not_found;
    if (ranks.broadcast_value(missing)) return std::nullopt;

    StateHeader header;
    look_for_damage(path, ranks, [&] {
        header = read_header(path);
        if (!header.checksum)
            throw h5::Error("it has no checksum, so it can serve only as initial.file");
    });
    if (check == Check::whole) check_values(path, header, ranks);
    return Checkpoint{path,
                      header.grid,
                      std::move(header.fields),
                      std::move(header.record),
                      header.checksum.value_or(0),
                      std::move(header.particles)};
}

std::vector<ParticleArray> load_checkpoint(const Checkpoint& checkpoint, FieldStore& state,
                                           const Communicator& ranks, const IoHints& hints) {
    constexpr int attempts = 3;
    const auto& [path, grid, fields, record, checksum, datasets] = checkpoint;
    const StateHeader header{grid, fields, record, checksum, datasets};
    std::vector<ParticleArray> particles = read_all_particles(path, header, ranks);
    std::string failure =
        "cannot read " + path.string() + ": it is intact, but MPI-IO gives other values";
    for (int attempt = 0; attempt < attempts; ++attempt) {
        try {
            const std::uint64_t share = read_collectively(path, header, state, hints, ranks);
            if (whole_checksum(header, share + share_of(particles), ranks) == header.checksum)
                return particles;
        } catch (const std::runtime_error& error) {
            if (!is_agreed(error)) throw;
            failure = error.what();
        }
        // MPI-IO may pass off a failed read as zeros, so only plain reads can tell of damage.
        if (attempt == 0) check_values(path, header, ranks);
    }
    together(ranks, [&] { throw std::runtime_error(failure); });
    return {};
}

ResumePoint find_checkpoint(const std::filesystem::path& folder, const Communicator& ranks,
                            Check check) {
    std::vector<std::string> findings;
    bool damaged = false;
    for (const std::filesystem::path& path :
         {folder / checkpoint_files::latest, folder / checkpoint_files::previous}) {
        try {
            if (std::optional<Checkpoint> found = open_checkpoint(path, ranks, check)) {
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

std::filesystem::path keep_checkpoint(const std::filesystem::path& path) {
    for (int number = 1;; ++number) {
        std::filesystem::path kept = path.parent_path() / checkpoint_files::kept(number);
        if (exists(kept)) {
            if (equivalent(kept, path)) return kept;
            continue;
        }
        std::error_code no_link;
        create_hard_link(canonical(path), kept, no_link);
        if (no_link) {
            copy_file(path, partial_path(kept), std::filesystem::copy_options::overwrite_existing);
            File(partial_path(kept), File::Mode::existing).sync();
            rename_durably(partial_path(kept), kept);
        }
        return kept;
    }
}

}  // namespace larmor
