#include "io/series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "io/retry.hpp"

namespace larmor {
namespace {

constexpr std::string_view clock_columns = "step,t,dt";

// The start of a series that a resumed run keeps.
struct KeptSeries {
    std::vector<std::string> diagnostics;
    std::int64_t bytes = 0;  // none if there is not even a header
};

// A last line with no line end was torn by a kill, and doesn't count.
bool read_whole_line(std::istream& stream, std::string& line) {
    return std::getline(stream, line) && !stream.eof();
}

std::string_view without_return(std::string_view line) {
    return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

std::vector<std::string> diagnostics_in_header(std::string_view header,
                                               const std::filesystem::path& path) {
    if (header.starts_with("\uFEFF")) header.remove_prefix(3);
    if (!(std::string(header) + ",").starts_with(std::string(clock_columns) + ",")) {
        throw InputError(
            fmt::format("{} can't be continued, since its first line doesn't start "
                        "with {}; restore it or move it away",
                        path.string(), clock_columns));
    }
    std::vector<std::string> names;
    for (const char c : header.substr(clock_columns.size())) {
        if (c == ',') {
            names.emplace_back();
        } else {
            names.back() += c;
        }
    }
    return names;
}

std::optional<std::int64_t> step_of_row(std::string_view row) {
    std::int64_t step = 0;
    const auto [end, error] = std::from_chars(row.data(), row.data() + row.size(), step);
    if (error != std::errc{} || !row.substr(end - row.data()).starts_with(',')) return {};
    return step;
}

KeptSeries scan_once(const std::filesystem::path& path, const SeriesCut& cut) {
    KeptSeries kept;
    if (!exists(path)) return kept;
    std::ifstream stream(path, std::ios::binary);
    std::string line;
    if (read_whole_line(stream, line)) {
        kept.diagnostics = diagnostics_in_header(without_return(line), path);
        kept.bytes = std::ssize(line) + 1;
    }
    for (std::int64_t end = kept.bytes; read_whole_line(stream, line);) {
        end += std::ssize(line) + 1;
        const std::optional<std::int64_t> step = step_of_row(line);
        if (!step) continue;
        if (*step > cut.step || (*step == cut.step && !cut.keep_own_row)) return kept;
        kept.bytes = end;
    }
    if (stream.eof()) return kept;
    if (errno != EACCES && errno != EISDIR) throw ReadFailure(errno);
    throw InputError(ReadFailure(errno, path).what());
}

KeptSeries scan_series(const std::filesystem::path& path, const SeriesCut& cut) {
    return with_retries(path, [&] { return scan_once(path, cut); });
}

// The kept rows, each with `count` more empty cells.
std::string widened_rows(const std::filesystem::path& path, const KeptSeries& kept,
                         std::size_t count) {
    std::string rows;
    std::istringstream stream(kept.bytes > 0 ? text_of(path) : "");
    std::string line;
    for (std::int64_t end = 0; end < kept.bytes; end += std::ssize(line) + 1) {
        if (!read_whole_line(stream, line))
            throw std::runtime_error("cannot read " + path.string());
        if (end == 0) continue;
        rows.append(without_return(line)).append(step_of_row(line) ? count : 0, ',') += '\n';
    }
    return rows;
}

std::string_view first_line_of(std::string_view text) { return text.substr(0, text.find('\n')); }

// Where the rows after `step` begin.
std::size_t end_of_step(std::string_view series, std::optional<std::int64_t> step) {
    std::size_t at = std::min(series.size(), first_line_of(series).size() + 1);
    while (step && at < series.size()) {
        const std::string_view row = first_line_of(series.substr(at));
        if (step_of_row(row) > step) break;
        at = std::min(series.size(), at + row.size() + 1);
    }
    return at;
}

std::optional<std::int64_t> last_step_in(std::string_view series) {
    std::optional<std::int64_t> last;
    for (std::size_t at = 0; at < series.size();) {
        const std::string_view row = first_line_of(series.substr(at));
        last = std::max(last, step_of_row(row));
        at += row.size() + 1;
    }
    return last;
}

// A file that our rows don't fit is kept beside the series.
std::string merged_series(const std::filesystem::path& path, std::string_view found,
                          std::string_view written) {
    std::string_view header = first_line_of(found);
    if (header.starts_with("\uFEFF")) header.remove_prefix(3);
    const std::string_view whole_lines = found.substr(0, found.rfind('\n') + 1);
    if (!whole_lines.empty() && header.starts_with(clock_columns) &&
        std::ranges::count(header, ',') == std::ranges::count(first_line_of(written), ',')) {
        return std::string(whole_lines)
            .append(written.substr(end_of_step(written, last_step_in(whole_lines))));
    }
    for (int number = 1;; ++number) {
        const auto aside =
            path.parent_path() / fmt::format("{}.edited.{}.csv", path.stem().string(), number);
        if (exists(aside)) continue;
        write_atomically(aside, found);
        return std::string(written);
    }
}

}  // namespace

void check_series(const std::filesystem::path& path, const SeriesCut& cut) {
    scan_series(path, cut);
}

SeriesWriter::SeriesWriter(const std::filesystem::path& path,
                           const std::vector<std::string>& diagnostics,
                           const std::optional<SeriesCut>& cut, const FolderLock& lock) {
    const KeptSeries kept = cut ? scan_series(path, *cut) : KeptSeries{};
    std::vector<std::string> columns = kept.diagnostics;
    value_of_column_.resize(columns.size());
    for (std::size_t value = 0; value < diagnostics.size(); ++value) {
        const auto column = std::ranges::find(columns, diagnostics[value]);
        if (column != columns.end()) {
            value_of_column_[column - columns.begin()] = value;
        } else {
            columns.push_back(diagnostics[value]);
            value_of_column_.emplace_back(value);
        }
    }

    std::int64_t size = kept.bytes;
    const std::size_t added = columns.size() - kept.diagnostics.size();
    if (kept.bytes == 0 || added > 0) {
        columns.emplace(columns.begin(), clock_columns);
        const std::string text =
            fmt::format("{}\n{}", fmt::join(columns, ","), widened_rows(path, kept, added));
        write_atomically(path, text);
        size = std::ssize(text);
    }
    file_.emplace(path, size, std::bind_front(merged_series, path), lock);
}

void SeriesWriter::append(std::int64_t step, double time, double dt,
                          std::span<const double> values) {
    std::string row = fmt::format("{},{},{}", step, time, dt);
    for (const std::optional<std::size_t>& value : value_of_column_) {
        row += value ? fmt::format(",{}", values[*value]) : ",";
    }
    file_.value().append(row + '\n');
}

}  // namespace larmor
