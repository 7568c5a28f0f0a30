#include "run/setup/log.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "comm/launcher.hpp"

namespace larmor {
namespace {

constexpr const char* erase_line = "\r\033[K";

void put(std::FILE* stream, const std::string& text) {
    if (stream == nullptr) return;
    std::fputs(text.c_str(), stream);
    std::fflush(stream);
}

// An edited log goes on from its last line.
std::string merged_log(std::string_view found, std::string_view written) {
    const std::string_view last_line =
        found.substr(found.substr(0, found.size() - 1).rfind('\n') + 1);
    const std::size_t at = written.rfind(last_line);
    return std::string(found).append(
        at == std::string_view::npos ? "" : written.substr(at + last_line.size()));
}

}  // namespace

Log::Log(std::FILE* notes, std::FILE* warnings) : notes_(notes), warnings_(warnings) {}

void Log::copy_to(const std::filesystem::path& path, const FolderLock& lock) {
    try {
        file_ = std::make_shared<GrowingFile>(path, File(path, File::Mode::create).size(),
                                              merged_log, lock);
        file_->append(std::exchange(waiting_, {}));
    } catch (const std::runtime_error&) {
        return;
    }
}

void Log::note(const std::string& line) { say(notes_, line); }

void Log::item(const std::string& label, const std::string& text) {
    note(fmt::format("{:<10} {}", label, text));
}

void Log::warn(const std::string& line) {
    if (warned_.insert(line).second) say(warnings_, "warning: " + line);
}

void Log::record(const std::string& line) {
    if (!file_) {
        if (notes_ != nullptr) waiting_ += line + "\n";
        return;
    }
    try {
        file_->append(line + "\n");
    } catch (const std::runtime_error&) {
        return;
    }
}

int Log::terminal_width() const {
    // mpirun gives its ranks a terminal even when its own output goes to a file.
    if (notes_ == nullptr || isatty(fileno(notes_)) == 0 || started_by_launcher()) return 0;
    winsize size{};
    return ioctl(fileno(notes_), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void Log::show_status(const std::string& line) {
    put(notes_, erase_line + line);
    status_shown_ = true;
}

void Log::clear_status() {
    if (status_shown_) put(notes_, erase_line);
    status_shown_ = false;
}

void Log::say(std::FILE* stream, const std::string& line) {
    clear_status();
    put(stream, line + "\n");
    record(line);
}

}  // namespace larmor
