#include "file/cache.hpp"
#include "native.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

namespace millrace::detail::native {
namespace {

int descriptor(const io_handle& handle) noexcept { return static_cast<int>(handle.native); }

// Asio may report a readiness that an earlier call has used up. Nothing could cancel a call that blocks.
bool is_ready(const io_handle& handle, short events) noexcept {
    pollfd wanted{descriptor(handle), events, 0};
    if (::poll(&wanted, 1, 0) > 0) return true;
    errno = EAGAIN;
    return false;
}

// O_NONBLOCK is not ours to set, since other processes may share the pipe. Where RWF_NOWAIT is refused,
// a pipe that is ready takes PIPE_BUF bytes without blocking.
ssize_t write_what_fits(const io_operation& write) noexcept {
    const int to = descriptor(*write.target);
#ifdef __linux__
    const iovec bytes{write.data, write.size};
    if (const ssize_t count = ::pwritev2(to, &bytes, 1, -1, RWF_NOWAIT); count >= 0 || errno != EOPNOTSUPP)
        return count;
#endif
    std::size_t done = 0;
    while (done < write.size && is_ready(*write.target, POLLOUT)) {
        const std::size_t piece = std::min<std::size_t>(write.size - done, PIPE_BUF);
        const ssize_t count = ::write(to, static_cast<const char*>(write.data) + done, piece);
        if (count <= 0) break;
        done += static_cast<std::size_t>(count);
    }
    return done != 0 ? static_cast<ssize_t>(done) : -1;
}

ssize_t write_without_sigpipe(const io_operation& write) noexcept {
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    const ssize_t count = write_what_fits(write);
    const int cause = errno;
    if (const timespec at_once{}; count != static_cast<ssize_t>(write.size))
        sigtimedwait(&broken_pipe, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    errno = cause;
    return count;
}

std::filesystem::file_type type_of(mode_t mode) noexcept {
    using enum std::filesystem::file_type;
    switch (mode & S_IFMT) {
    case S_IFREG: return regular;
    case S_IFDIR: return directory;
    case S_IFIFO: return fifo;
    case S_IFSOCK: return socket;
    case S_IFCHR: return character;
    case S_IFBLK: return block;
    default: return unknown;
    }
}

std::chrono::system_clock::time_point time_of(const timespec& stamp) noexcept {
    return std::chrono::system_clock::time_point{std::chrono::seconds{stamp.tv_sec} +
                                                 std::chrono::nanoseconds{stamp.tv_nsec}};
}

file_info info_of(const struct stat& found) noexcept {
    return {type_of(found.st_mode), static_cast<std::uint64_t>(found.st_size),
            time_of(found.st_mtim), found.st_dev,
            found.st_ino,           time_of(found.st_ctim)};
}

ssize_t call(io_operation& operation) noexcept {
    io_handle& target = *operation.target;
    const auto offset = static_cast<off_t>(operation.offset);
    switch (operation.kind) {
    case io_kind::open:
        target.native = ::open(target.path.c_str(), open_flags(operation), 0666);
        return target.native < 0 ? -1 : 0;
    case io_kind::read_at: return ::pread(descriptor(target), operation.data, operation.size, offset);
    case io_kind::write_at: return ::pwrite(descriptor(target), operation.data, operation.size, offset);
    case io_kind::read_next:
        if (!target.regular && !is_ready(target, POLLIN)) return -1;
        return ::read(descriptor(target), operation.data, operation.size);
    case io_kind::write_next:
        return target.regular ? ::write(descriptor(target), operation.data, operation.size)
                              : write_without_sigpipe(operation);
    default: return ::fsync(descriptor(target));
    }
}

} // namespace

std::error_code last_error() noexcept { return {errno, std::system_category()}; }

// close(2): the descriptor is gone even after EINTR, so it is never retried.
std::error_code close(io_handle& handle) noexcept {
    const bool closed = ::close(static_cast<int>(std::exchange(handle.native, no_handle))) == 0 || errno == EINTR;
    return closed ? std::error_code{} : last_error();
}

void duplicate(int descriptor, io_handle& into) {
    into.native = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
    if (into.native < 0) throw_io_error(last_error(), into.path, "open");
    if (!classify(into)) into.regular = inspect(into).regular;
}

// Without O_NONBLOCK, opening a named pipe would wait for its writer, and could not be cancelled.
int open_flags(const io_operation& open) noexcept {
    int flags = O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
#ifdef O_DIRECT
    if (open.target->direct) flags |= O_DIRECT;
#endif
    switch (static_cast<open_mode>(open.offset)) {
    case open_mode::read: return flags | O_RDONLY;
    case open_mode::write: return flags | O_RDWR | O_CREAT | O_TRUNC;
    case open_mode::update: return flags | O_RDWR | O_CREAT;
    case open_mode::append: return flags | O_WRONLY | O_CREAT | O_APPEND;
    case open_mode::create_new: return flags | O_WRONLY | O_CREAT | O_EXCL;
    default: return flags | O_WRONLY;
    }
}

file_info status(const std::filesystem::path& path) {
    struct stat found{};
    if (::stat(path.c_str(), &found) != 0) {
        if (errno == ENOENT || errno == ENOTDIR) return {};
        throw_io_error(last_error(), path, "inspect");
    }
    return info_of(found);
}

// A folder that may be written but not read cannot be opened, and some file systems sync no folder.
void sync_folder(const std::filesystem::path& folder) {
    const int opened = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool synced = opened >= 0 && ::fsync(opened) == 0;
    const std::error_code cause = last_error();
    if (opened >= 0) ::close(opened);
    if (!synced && cause.value() != EACCES && cause.value() != EINVAL) throw_io_error(cause, folder, "sync");
}

file_facts inspect(const io_handle& handle) {
    struct stat found{};
    if (::fstat(descriptor(handle), &found) != 0) throw_io_error(last_error(), handle.path, "inspect");
    return {S_ISREG(found.st_mode), S_ISDIR(found.st_mode), info_of(found), found.st_nlink == 0};
}

void open_blocking(io_handle& file) {
    io_operation opening{io_kind::open, &file};
    while (call(opening) < 0) {
        if (errno != EINTR) throw_io_error(last_error(), file.path, "open");
    }
}

std::size_t read_blocking(const io_handle& file, std::uint64_t offset, std::span<std::byte> into) {
    std::size_t done = 0;
    while (done < into.size()) {
        const ssize_t count =
            ::pread(descriptor(file), into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
        if (count == 0) break;
        if (count < 0 && errno != EINTR) throw_io_error(last_error(), file.path, "read");
        if (count > 0) done += static_cast<std::size_t>(count);
    }
    return done;
}

void prepare_regular_file(io_handle& handle, std::uint64_t size) noexcept {
    // With O_NONBLOCK, io_uring may answer an uncached read with EAGAIN in place of waiting.
    int nonblocking = 0;
    ::ioctl(descriptor(handle), FIONBIO, &nonblocking);
    // The file systems that report false sizes, such as /proc, have no blocks.
    struct statvfs system{};
    handle.size_may_lie = (size == 0 || size == 4096 || size == 16384 || size == 65536) &&
                          (::fstatvfs(descriptor(handle), &system) != 0 || system.f_blocks == 0);
}

void expect_sequential_reads([[maybe_unused]] const io_handle& handle) noexcept {
#ifdef __linux__
    ::posix_fadvise(descriptor(handle), 0, 0, POSIX_FADV_SEQUENTIAL);
#endif
}

bool transfer_at_once(io_operation& operation) noexcept {
    if (operation.kind != io_kind::receive && operation.kind != io_kind::send) return false;
    const int socket = descriptor(*operation.target);
    const ssize_t count = operation.kind == io_kind::receive
                              ? ::recv(socket, operation.data, operation.size, MSG_DONTWAIT)
                              : ::send(socket, operation.data, operation.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
        operation.finish(static_cast<std::size_t>(count));
    } else if (errno != EAGAIN && errno != EINTR) {
        operation.finish(0, last_error());
    } else {
        return false;
    }
    return true;
}

void perform(io_operation& operation) noexcept {
    ssize_t count = call(operation);
    while (count < 0 && errno == EINTR) count = call(operation);
    if (count < 0) {
        operation.finish(0, last_error());
    } else {
        operation.finish(static_cast<std::size_t>(count));
    }
}

} // namespace millrace::detail::native
