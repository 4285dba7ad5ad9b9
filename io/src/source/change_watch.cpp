#include "native.hpp"

#include <millrace/io/detail/change_watch.hpp>
#include <millrace/runtime/timer.hpp>

#ifdef __linux__
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <set>

#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>
#endif

namespace millrace::detail {

file_info change_watch::inspect(const std::filesystem::path& file) {
    try {
        return native::status(file);
    } catch (const io_error&) {
        return {};
    }
}

task<void> change_watch::wait() const {
    if (must_poll_) {
        co_await sleep_for(std::chrono::milliseconds{250});
    } else {
        co_await io_operation{io_kind::wait_readable, events_.get()};
    }
}

#ifdef __linux__

namespace {

bool has_remote_writers(const std::filesystem::path& path) noexcept {
    // statfs(2): NFS, SMB, SMB2, CIFS, FUSE, 9P, Ceph, AFS, Lustre, GPFS, GFS2 and OCFS2.
    constexpr std::array<std::uint32_t, 12> shared{0x6969,     0x517B,     0xFE534D42, 0xFF534D42,
                                                   0x65735546, 0x01021997, 0x00C36400, 0x5346414F,
                                                   0x0BD00BD0, 0x47504653, 0x01161970, 0x7461636F};
    struct statfs system{};
    return ::statfs(path.c_str(), &system) == 0 &&
           std::ranges::count(shared, static_cast<std::uint32_t>(system.f_type)) != 0;
}

/// Follows `path` as the system does, and adds each folder that holds a link on the way, the file or the first name
/// that is missing. If `path` is a folder, that folder is added.
void add_deciding_folders(const std::filesystem::path& path, std::set<std::filesystem::path>& folders,
                          int& links_left) {
    std::filesystem::path reached;
    std::error_code failure;
    for (auto part = path.begin(); part != path.end(); ++part) {
        const std::filesystem::path next = reached / *part;
        const std::filesystem::file_status found = std::filesystem::symlink_status(next, failure);
        if (is_directory(found)) {
            reached = next.lexically_normal(); // No link is left in it, so ".." means what it seems to.
            continue;
        }
        folders.insert(reached.has_filename() ? reached : reached.parent_path());
        if (!is_symlink(found) || links_left-- == 0) return;
        std::filesystem::path target = reached / std::filesystem::read_symlink(next, failure);
        while (++part != path.end()) target /= *part;
        return add_deciding_folders(target, folders, links_left);
    }
    folders.insert(reached.has_filename() ? reached : reached.parent_path());
}

std::set<std::filesystem::path> deciding_folders(std::span<const std::filesystem::path> files) {
    std::set<std::filesystem::path> folders;
    for (const std::filesystem::path& each : files) {
        int links_left = 40;
        std::error_code ignored;
        add_deciding_folders(std::filesystem::absolute(each, ignored), folders, links_left);
    }
    return folders;
}

} // namespace

change_watch::change_watch() : events_{make_handle("(inotify)")} {
    events_->native = ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    must_poll_ = events_->native == no_handle;
}

void change_watch::add(std::span<const std::filesystem::path> files) {
    add_folders(files);
    for (const std::filesystem::path& each : files) add_one(each, false);
}

int change_watch::add_file(const io_handle& file) {
    const int number = add_one("/proc/self/fd/" + std::to_string(file.native), false);
    return number >= 0 ? number : add_one(file.path, false);
}

void change_watch::remove_file(int number) noexcept { ::inotify_rm_watch(static_cast<int>(events_->native), number); }

void change_watch::add_folders(std::span<const std::filesystem::path> paths) {
    if (events_->native == no_handle) return;
    // A folder that is made between the look and its parent's watch sends no event, so look until nothing is new.
    for (std::set<std::filesystem::path> watched, folders; (folders = deciding_folders(paths)) != watched;) {
        for (const std::filesystem::path& each : folders) {
            add_above(each);
            add_one(each, true);
        }
        watched = std::move(folders);
    }
}

// Any folder on the path may be swapped, so all are watched. Also, while a file in a folder is open, only the folder's
// parent reports that the folder has gone. Folders that we may not read are left out.
void change_watch::add_above(std::filesystem::path folder) const {
    for (std::uint32_t events = IN_DELETE | IN_MOVE_SELF; folder.has_relative_path(); events = IN_MOVE_SELF) {
        folder = folder.parent_path();
        ::inotify_add_watch(static_cast<int>(events_->native), folder.c_str(), IN_MASK_ADD | events);
    }
}

// A folder's watch leaves out writes, so that its other files wake nobody.
int change_watch::add_one(const std::filesystem::path& path, bool is_folder) {
    constexpr std::uint32_t of_folder = IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF | IN_DELETE_SELF;
    constexpr std::uint32_t of_file = IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_MOVE_SELF;
    const int watch = ::inotify_add_watch(static_cast<int>(events_->native), path.c_str(),
                                          IN_MASK_ADD | (is_folder ? of_folder : of_file));
    if (watch < 0) {
        // A file that is missing is noticed in its folder. A folder that has just gone was not watched in time.
        must_poll_ = must_poll_ || is_folder || (errno != ENOENT && errno != ENOTDIR);
    } else if (is_folder && std::exchange(folders_[watch], path).empty()) {
        must_poll_ = must_poll_ || has_remote_writers(path);
        // Events in a folder that had this path earlier no longer concern the path.
        std::erase_if(folders_, [&](const auto& each) { return each.first != watch && each.second == path; });
    }
    return watch;
}

watched_changes change_watch::take() {
    watched_changes changes{{}, {}, must_poll_, !must_poll_};
    std::array<char, 4096> bytes{};
    for (ssize_t count = 0; (count = ::read(static_cast<int>(events_->native), bytes.data(), bytes.size())) > 0;) {
        inotify_event event{};
        for (const char* at = bytes.data(); at < bytes.data() + count; at += sizeof event + event.len) {
            std::memcpy(&event, at, sizeof event);
            if ((event.mask & IN_Q_OVERFLOW) != 0) changes.is_complete = false;
            if ((event.mask & (IN_MODIFY | IN_CLOSE_WRITE)) != 0) {
                changes.written.insert(event.wd);
                continue;
            }
            const auto folder = folders_.find(event.wd);
            // Above the watched folders, only the end of a folder matters.
            const bool is_other_file = folder == folders_.end() && (event.mask & (IN_DELETE | IN_ISDIR)) == IN_DELETE;
            changes.is_more_than_writes = changes.is_more_than_writes || !is_other_file;
            if (folder == folders_.end()) continue;
            const bool has_come = (event.mask & (IN_CREATE | IN_MOVED_TO)) != 0;
            if (has_come || (event.mask & (IN_DELETE | IN_MOVED_FROM)) != 0)
                changes.names.push_back({folder->second / (at + sizeof event), has_come, event.cookie});
            if ((event.mask & IN_IGNORED) != 0) folders_.erase(folder);
        }
    }
    return changes;
}

#else

change_watch::change_watch() = default;
void change_watch::add(std::span<const std::filesystem::path> /*files*/) {}
void change_watch::add_folders(std::span<const std::filesystem::path> /*paths*/) {}
int change_watch::add_file(const io_handle& /*file*/) { return -1; }
void change_watch::remove_file(int /*number*/) noexcept {}
watched_changes change_watch::take() { return {{}, {}, true, false}; }

#endif

} // namespace millrace::detail
