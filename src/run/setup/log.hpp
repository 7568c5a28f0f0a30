#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "io/growing_file.hpp"

namespace larmor {

// What a command has to say. Lines go to the screen at once, and to a file when there is one. A
// line that can't be written is dropped: the run's data reports a full disk.
class Log {
public:
    // Null streams, as on all ranks but the first, print nothing.
    explicit Log(std::FILE* notes = nullptr, std::FILE* warnings = nullptr);

    // Appends everything said so far, and all that follows.
    void copy_to(const std::filesystem::path& path, const FolderLock& lock);

    void note(const std::string& line);
    void item(const std::string& label, const std::string& text);
    void warn(const std::string& line);    // once
    void record(const std::string& line);  // for the file alone

    // Columns of the terminal that the notes go to, or 0 if they go elsewhere.
    int terminal_width() const;

    // A line on a terminal that the next one replaces.
    void show_status(const std::string& line);
    void clear_status();

private:
    void say(std::FILE* stream, const std::string& line);

    std::FILE* notes_;
    std::FILE* warnings_;
    std::shared_ptr<GrowingFile> file_;
    std::string waiting_;
    std::set<std::string> warned_;
    bool status_shown_ = false;
};

}  // namespace larmor
