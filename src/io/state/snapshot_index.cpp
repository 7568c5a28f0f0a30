#include "io/state/snapshot_index.hpp"

#include <fmt/core.h>

#include "io/retry.hpp"
#include "io/state/xdmf.hpp"

namespace larmor {
namespace {

std::optional<StateHeader> header_if_readable(const std::filesystem::path& path) {
    try {
        return read_header(path);
    } catch (const ReadFailure&) {
        throw;
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

}  // namespace

std::string snapshot_name(const std::string& series, std::int64_t number) {
    return fmt::format("{}/{}", series, numbered_name(number));
}

SnapshotIndex::SnapshotIndex(std::filesystem::path folder, std::string series,
                             std::optional<std::int64_t> last_step, FolderLock lock)
    : folder_(std::move(folder)), series_(std::move(series)), lock_(std::move(lock)) {
    std::vector<std::filesystem::path> dropped;
    for (const std::int64_t number : numbered_files(folder_ / series_)) {
        const std::filesystem::path path = folder_ / snapshot_name(series_, number);
        dropped.push_back(partial_path(path));
        if (!exists(path)) continue;
        const std::optional<StateHeader> header =
            last_step ? header_if_readable(path) : std::nullopt;
        if (!last_step || (header && header->record.step > *last_step)) {
            dropped.push_back(path);
            continue;
        }
        if (header) grids_ += xdmf_grid(snapshot_name(series_, number), *header);
        first_free_number_ = number + 1;
    }
    write();  // first, so that the index never names a missing file
    for (const std::filesystem::path& path : dropped) std::filesystem::remove(path);
}

void SnapshotIndex::publish(std::int64_t number, const StateHeader& header) {
    const std::filesystem::path path = folder_ / snapshot_name(series_, number);
    lock_.confirm();
    rename_durably(partial_path(path), path);
    const std::string grid = xdmf_grid(snapshot_name(series_, number), header);
    grids_ += grid;
    if (size_ > 0 && file_.is_as_left(size_)) {
        extend(grid);
    } else {
        write();
    }
}

void SnapshotIndex::write() {
    const std::filesystem::path path = folder_ / (series_ + ".xdmf");
    if (grids_.empty()) {
        std::filesystem::remove(path);
        return;
    }
    const std::string text = std::string(xdmf_opening).append(grids_).append(xdmf_closing);
    write_atomically(path, text);
    file_ = File(path, File::Mode::existing);
    size_ = std::ssize(text);
}

// In place, since writing the index anew for each snapshot would take quadratic time. Blanks come
// first, so that a full disk leaves it valid.
void SnapshotIndex::extend(const std::string& grid) {
    file_.write_at(size_, std::string(grid.size(), ' '));
    file_.write_at(size_ - std::ssize(xdmf_closing), grid + std::string(xdmf_closing));
    size_ += std::ssize(grid);
    file_.sync();
}

}  // namespace larmor
