#include "file/cache.hpp"
#include "native.hpp"
#include "sink/file_calls.hpp"

#include <array>
#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

namespace millrace::detail {
namespace native {
namespace {

/// With an access list, the group's bits are only the list's mask, and without the list would grant too much.
bool copy_access_list([[maybe_unused]] const std::filesystem::path& from, [[maybe_unused]] int to) noexcept {
#ifdef __linux__
    constexpr const char* attribute = "system.posix_acl_access";
    std::array<char, 8192> list{};
    const ssize_t length = ::getxattr(from.c_str(), attribute, list.data(), list.size());
    if (length >= 0) return ::fsetxattr(to, attribute, list.data(), static_cast<std::size_t>(length), 0) == 0;
    ::fremovexattr(to, attribute); // The new file may have inherited a list from its folder.
#endif
    return true;
}

// Only root may give a file away, and other users may only give it to their own groups. A group that had no access gets
// none.
std::error_code copy_permissions(const std::filesystem::path& from, int to) noexcept {
    struct stat old{};
    if (::stat(from.c_str(), &old) != 0) return last_error();
    const bool keeps_group =
        ::fchown(to, old.st_uid, old.st_gid) == 0 || ::fchown(to, static_cast<uid_t>(-1), old.st_gid) == 0;
    mode_t mode = old.st_mode & 0777U;
    if (!keeps_group || !copy_access_list(from, to)) mode &= 0707U | ((mode & 07U) << 3U);
    // Some file systems have no permissions of their own, and refuse to set any.
    if (::fchmod(to, mode) != 0 && errno != EPERM && errno != ENOTSUP && errno != ENOSYS) return last_error();
    return {};
}

/// Returns the name of the step that failed, or null.
const char* add_and_close(io_handle& file, std::string_view bytes, bool sync) noexcept {
    const int descriptor = static_cast<int>(file.native);
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        if (count == 0) errno = ENOSPC;
        if (count <= 0) return "write";
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    if (sync && ::fsync(descriptor) != 0) return "sync";
    return close(file) ? "write" : nullptr;
}

} // namespace

void check_writable(const destination& to) {
    if (to.before.exists() && ::faccessat(AT_FDCWD, to.file.c_str(), W_OK, AT_EACCESS) != 0 && errno == EACCES)
        throw_io_error(last_error(), to.given, "write");
}

std::error_code create_beside(const std::filesystem::path& temporary, const destination& to, io_handle& into) noexcept {
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    into.native = ::open(temporary.c_str(), flags, to.before.exists() ? 0600 : 0666);
    if (into.native < 0) return last_error();
    return to.before.exists() ? copy_permissions(to.file, static_cast<int>(into.native)) : std::error_code{};
}

std::error_code replace(const std::filesystem::path& from, const std::filesystem::path& to) noexcept {
    return ::rename(from.c_str(), to.c_str()) == 0 ? std::error_code{} : last_error();
}

// A link never replaces a file, even on NFS. On a file system without links, only a rename is possible.
std::error_code take_free_name(const std::filesystem::path& from, const std::filesystem::path& to) noexcept {
    if (::link(from.c_str(), to.c_str()) != 0) {
        const bool has_no_links = errno == EPERM || errno == EACCES || errno == ENOTSUP || errno == ENOSYS;
        return has_no_links ? replace(from, to) : last_error();
    }
    ::unlink(from.c_str());
    return {};
}

bool may_remove_links_to(const destination& to) noexcept {
    struct stat folder{};
    struct stat file{};
    if (::stat(to.file.parent_path().c_str(), &folder) != 0 || ::stat(to.file.c_str(), &file) != 0) return false;
    return (folder.st_mode & S_ISVTX) == 0 || folder.st_uid == ::geteuid() || file.st_uid == ::geteuid();
}

// Some failures show only when a descriptor is closed, and a duplicate can be closed without ending the lock.
void append_at_once(const destination& to, const file_lock& lock, std::string_view bytes, bool sync) {
    const int locked = static_cast<int>(lock.descriptor()->native);
    const std::uint64_t length = inspect(*lock.descriptor()).info.size;
    const owned_handle file = make_handle(to.given);
    duplicate(locked, *file);
    const char* const failed = add_and_close(*file, bytes, sync);
    if (failed == nullptr) return;
    const std::error_code cause = last_error();
    const bool restored = ::ftruncate(locked, static_cast<off_t>(length)) == 0;
    throw_io_error(cause, to.given, restored ? failed : "write, nor take back what was written");
}

} // namespace native

// Whoever held the lock may have replaced the file. Where the file system has no locks, there is no lock to wait for.
std::optional<file_lock> file_lock::try_to_take(const std::filesystem::path& file, const std::filesystem::path& shown) {
    owned_handle opened = make_handle(shown);
    opened->native = ::open(file.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | O_NOCTTY);
    if (opened->native < 0) throw_io_error(native::last_error(), shown, "open");
    if (!classify(*opened)) opened->regular = true;
    const bool is_locked = ::flock(static_cast<int>(opened->native), LOCK_EX | LOCK_NB) == 0;
    if (!is_locked && (errno == EWOULDBLOCK || errno == EINTR)) return std::nullopt;
    file_lock lock{std::move(opened)};
    if (native::inspect(*lock.held_).info.inode != native::status(file).inode) return std::nullopt;
    return lock;
}

// A child that was forked meanwhile shares the lock, so closing alone would not release the lock.
file_lock::~file_lock() {
    if (held_) ::flock(static_cast<int>(held_->native), LOCK_UN);
}

io_handle* file_lock::descriptor() const noexcept { return held_.get(); }

} // namespace millrace::detail
