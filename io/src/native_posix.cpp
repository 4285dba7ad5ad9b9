#include "native.hpp"

#include <cerrno>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

namespace millrace::detail::native {
namespace {

int descriptor(const io_handle& handle) noexcept { return static_cast<int>(handle.native); }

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
        // Asio may report a readiness that an earlier read has used up. Nothing could cancel a read that blocks.
        if (pollfd wanted{descriptor(target), POLLIN, 0}; ::poll(&wanted, 1, 0) <= 0) {
            errno = EAGAIN;
            return -1;
        }
        return ::read(descriptor(target), operation.data, operation.size);
    default: return ::fsync(descriptor(target));
    }
}

} // namespace

std::error_code last_error() noexcept { return {errno, std::system_category()}; }

// close(2): the descriptor is gone even after EINTR, so it is never retried.
void close(io_handle& handle) noexcept { ::close(descriptor(handle)); }

void duplicate(int descriptor, io_handle& into) {
    into.native = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
    if (into.native < 0) throw_io_error(last_error(), into.path, "open");
}

// Without O_NONBLOCK, opening a named pipe would wait for its writer, and could not be cancelled.
int open_flags(const io_operation& open) noexcept {
    int flags = O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
#ifdef O_DIRECT
    if (open.target->direct) flags |= O_DIRECT;
#endif
    switch (static_cast<file_access>(open.offset)) {
    case file_access::read: return flags | O_RDONLY;
    case file_access::write: return flags | O_RDWR | O_CREAT | O_TRUNC;
    default: return flags | O_RDWR | O_CREAT;
    }
}

file_facts inspect(const io_handle& handle) {
#ifdef __linux__
    struct statx cached{};
    if (::statx(descriptor(handle), "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_SIZE, &cached) != 0) {
        throw_io_error(last_error(), handle.path, "inspect");
    }
    return {S_ISREG(cached.stx_mode), S_ISDIR(cached.stx_mode), cached.stx_size};
#else
    struct stat status{};
    if (::fstat(descriptor(handle), &status) != 0) throw_io_error(last_error(), handle.path, "inspect");
    return {S_ISREG(status.st_mode), S_ISDIR(status.st_mode), static_cast<std::uint64_t>(status.st_size)};
#endif
}

// Such file systems have no blocks. On a network that question waits for the server, so it comes last.
bool size_may_lie(const io_handle& handle, std::uint64_t size) noexcept {
    struct statvfs system{};
    return (size == 0 || size == 4096 || size == 16384 || size == 65536) &&
           (::fstatvfs(descriptor(handle), &system) != 0 || system.f_blocks == 0);
}

void prepare_regular_file(io_handle& handle) noexcept {
    // With O_NONBLOCK, io_uring may answer an uncached read with EAGAIN in place of waiting.
    ::fcntl(descriptor(handle), F_SETFL, ::fcntl(descriptor(handle), F_GETFL) & ~O_NONBLOCK);
#ifdef __linux__
    // Only memory-backed files know about seals. Asking first spares other file systems a statfs,
    // which on a network waits for the server.
    struct statfs system{};
    handle.in_memory = ::fcntl(descriptor(handle), F_GET_SEALS) >= 0 && ::fstatfs(descriptor(handle), &system) == 0 &&
                       system.f_type == TMPFS_MAGIC;
#endif
}

void expect_sequential_reads([[maybe_unused]] const io_handle& handle) noexcept {
#ifdef __linux__
    ::posix_fadvise(descriptor(handle), 0, 0, POSIX_FADV_SEQUENTIAL);
#endif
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
