#include "io/state/snapshot_index.hpp"

#include <fmt/core.h>

#include "io/files.hpp"
#include "io/state/xdmf.hpp"

namespace larmor {
namespace {

std::optional<StateHeader> header_if_readable(const std::filesystem::path& path) {
    try {
        return read_header(path);
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

}  // namespace

std::string snapshot_name(std::int64_t number) {
    return fmt::format("{}/{}", snapshot_files::folder, numbered_name(number));
}

SnapshotIndex::SnapshotIndex(std::filesystem::path folder, std::optional<std::int64_t> last_step)
    : folder_(std::move(folder)) {
    std::vector<std::filesystem::path> dropped;
    for (const std::int64_t number : numbered_files(folder_ / snapshot_files::folder)) {
        const std::filesystem::path path = folder_ / snapshot_name(number);
        dropped.push_back(partial_path(path));
        if (!exists(path)) continue;
        const std::optional<StateHeader> header =
            last_step ? header_if_readable(path) : std::nullopt;
        if (!last_step || (header && header->record.step > *last_step)) {
            dropped.push_back(path);
            continue;
        }
        if (header) grids_ += xdmf_grid(snapshot_name(number), *header);
        first_free_number_ = number + 1;
    }
    write();  // first, so that the index never names a missing file
    for (const std::filesystem::path& path : dropped) std::filesystem::remove(path);
}

void SnapshotIndex::publish(std::int64_t number, const StateHeader& header) {
    const std::filesystem::path path = folder_ / snapshot_name(number);
    rename_durably(partial_path(path), path);
    grids_ += xdmf_grid(snapshot_name(number), header);
    write();
}

void SnapshotIndex::write() const {
    const std::filesystem::path path = folder_ / snapshot_files::index;
    if (grids_.empty()) {
        std::filesystem::remove(path);
    } else {
        write_atomically(path, xdmf_document(grids_));
    }
}

}  // namespace larmor
