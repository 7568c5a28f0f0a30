#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace larmor {

// A file open for writing. Failures are std::system_error, naming the file and the cause.
class File {
public:
    enum class Mode { existing, create, truncate };  // the last two make it if it is missing

    File() = default;
    File(std::filesystem::path path, Mode mode);
    File(File&& other) noexcept;
    File& operator=(File&& other) noexcept;
    ~File();

    void write_at(std::int64_t offset, std::span<const std::byte> bytes);
    void write_at(std::int64_t offset, std::string_view text);
    void resize(std::int64_t size);
    void sync();

    // False if another holds the lock. True also where the file system has no locks.
    bool try_lock() const;

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    int descriptor_ = -1;
};

// Where `path` is written before it is given its name.
std::filesystem::path partial_path(const std::filesystem::path& path);

// Replaces `to`, and puts the new name on the disk.
void rename_durably(const std::filesystem::path& from, const std::filesystem::path& to);

// A reader, or a kill, finds either the old text or the new.
void write_atomically(const std::filesystem::path& path, std::string_view text);

// "000042.h5"
std::string numbered_name(std::int64_t number);

// The numbers that names in a folder start with: of our files, whole or partial, and perhaps of the
// user's. None if there is no such folder.
std::set<std::int64_t> numbered_files(const std::filesystem::path& folder);

// Keeps a second run out of a folder until this object or its process ends. One rank holds it.
class FolderLock {
public:
    static constexpr const char* file_name = ".lock";  // empty, and it stays

    // The folder must exist. Throws InputError if it is in use.
    explicit FolderLock(const std::filesystem::path& folder);

private:
    File file_;
};

}  // namespace larmor
