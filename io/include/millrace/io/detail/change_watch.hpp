#pragma once

#include <millrace/io/file.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <vector>

namespace millrace::detail {

/// A name that has come or gone in a watched folder.
struct name_change {
    std::filesystem::path path; ///< Absolute, and through no link.
    bool has_come = false;
    std::uint32_t rename = 0; ///< The same for both halves of a rename, and otherwise zero.
};

/// Tells one task when files may have changed. It uses inotify, and where that is missing, used up or
/// blind to other machines, it tells so four times a second.
class MILLRACE_API change_watch {
public:
    change_watch();

    /// Watches these files, and the folders in which another file could take their names. It may block.
    /// Call it again after names have changed, and look at the files only afterwards.
    void add(std::span<const std::filesystem::path> files);

    /// It may block. A file that cannot be asked counts as missing.
    static file_info inspect(const std::filesystem::path& file);

    /// Waits until there may be something to take.
    task<void> wait() const;

    /// Forgets what has happened so far, and adds the changes of names among it to `changes`, in order.
    /// False if it was only writes.
    bool take(std::vector<name_change>& changes);

private:
    void add_one(const std::filesystem::path& path, bool is_folder);
    void add_above(std::filesystem::path folder) const;

    owned_handle events_;
    std::map<int, std::filesystem::path> folders_;
    bool must_poll_ = true;
};

} // namespace millrace::detail
