#pragma once

#include <millrace/io/file.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <vector>

namespace millrace::detail {

/// A name that has come or gone in a watched folder.
struct name_change {
    std::filesystem::path path; ///< Absolute, and through no link.
    bool has_come = false;
    std::uint32_t rename = 0; ///< The same for both halves of a rename, and otherwise zero.
};

/// What has happened since a watch was last asked.
struct watched_changes {
    std::vector<name_change> names; ///< In order.
    std::set<int> written;          ///< The numbers that add_file() gave.
    bool is_more_than_writes = false;
    bool is_complete =
        true; ///< If false, anything may have happened: the kernel's queue overflowed, or there are no events.
};

/// Tells one task when files may have changed. It uses inotify, and where that is missing, used up or blind to other
/// machines, it reports a possible change four times a second.
class MILLRACE_API change_watch {
public:
    change_watch();

    /// Watches these files, and the folders in which another file could take their names. It may block.
    /// Call it again after names have changed, and look at the files only afterwards.
    void add(std::span<const std::filesystem::path> files);

    /// Watches only folders: each of `paths` that is a folder, and the folders in which another file could take the
    /// name of any of the paths.
    void add_folders(std::span<const std::filesystem::path> paths);

    /// Watches an open file, wherever it goes. The same file gets the same number again, and -1 means that it is
    /// polled.
    int add_file(const io_handle& file);
    void remove_file(int number) noexcept;

    [[nodiscard]] bool must_poll() const noexcept { return must_poll_; }

    /// Returns a file's status, and may block. A file whose status cannot be read counts as missing.
    static file_info inspect(const std::filesystem::path& file);

    /// Waits until there may be something to take.
    task<void> wait() const;

    watched_changes take();

private:
    int add_one(const std::filesystem::path& path, bool is_folder);
    void add_above(std::filesystem::path folder) const;

    owned_handle events_;
    std::map<int, std::filesystem::path> folders_;
    bool must_poll_ = true;
};

} // namespace millrace::detail
