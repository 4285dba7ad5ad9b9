#include "backend/uring/entries.hpp"

#include "native.hpp"
#include "net/socket_handle.hpp"

#include <algorithm>

#include <poll.h>
#include <sys/socket.h>

namespace millrace::detail {
namespace {

std::uint32_t submitting_thread() noexcept {
    static std::atomic<std::uint32_t> threads{0};
    thread_local const std::uint32_t number = threads.fetch_add(1, std::memory_order_relaxed);
    return number;
}

bool is_on_file(const io_operation& operation) noexcept {
    const io_kind kind = operation.kind;
    return kind == io_kind::open || kind == io_kind::read_at || kind == io_kind::write_at || kind == io_kind::sync ||
           (kind == io_kind::read_next && operation.target->regular);
}

/// For a socket that owns a port, the ring watches the socket's `watcher` instead. make_watcher() says why.
int descriptor_to_watch(io_handle& target) noexcept {
    return static_cast<int>(target.is_socket ? socket_handle::of(target).watcher->native : target.native);
}

} // namespace

void prepare_entry(io_uring_sqe& entry, io_operation& operation) noexcept {
    operation.submitter = submitting_thread();
    const int fd = static_cast<int>(operation.target->native);
    const auto size = static_cast<unsigned>(std::min<std::size_t>(operation.size, 0x7ffff000)); // The most Linux moves.
    switch (operation.kind) {
    case io_kind::open:
        io_uring_prep_openat(&entry, AT_FDCWD, operation.target->path.c_str(), native::open_flags(operation), 0666);
        break;
    case io_kind::read_at: io_uring_prep_read(&entry, fd, operation.data, size, operation.offset); break;
    case io_kind::write_at: io_uring_prep_write(&entry, fd, operation.data, size, operation.offset); break;
    case io_kind::sync: io_uring_prep_fsync(&entry, fd, 0); break;
    case io_kind::accept:
    case io_kind::wait_readable: io_uring_prep_poll_add(&entry, descriptor_to_watch(*operation.target), POLLIN); break;
    case io_kind::wait_writable: io_uring_prep_poll_add(&entry, fd, POLLOUT); break;
    case io_kind::read_next: io_uring_prep_read(&entry, fd, operation.data, size, ~std::uint64_t{0}); break;
    case io_kind::receive: io_uring_prep_recv(&entry, fd, operation.data, size, 0); break;
    case io_kind::send: io_uring_prep_send(&entry, fd, operation.data, size, MSG_NOSIGNAL); break;
    case io_kind::connect: io_uring_prep_connect(&entry, fd, static_cast<const sockaddr*>(operation.data), size); break;
    case io_kind::write_next: std::terminate(); // A ring would raise SIGPIPE, so these go to the blocking pool.
    }
    // The kernel's first try runs inside the submit call, where a remote file system may wait for its server.
    if (is_on_file(operation) && !operation.target->is_local()) entry.flags |= IOSQE_ASYNC;
    io_uring_sqe_set_data(&entry, &operation);
}

// A cached read is copied inside the submit call. If many such reads were held back, they would add up to one long
// stall, and their bytes would be cold by the time they are parsed.
bool suits_batching(const io_operation& operation) noexcept {
    const bool on_file = operation.kind == io_kind::read_at || operation.kind == io_kind::write_at;
    return on_file ? operation.target->direct : operation.kind == io_kind::receive || operation.kind == io_kind::send;
}

// An unrequested ECANCELED means that the thread which submitted the operation has exited or, for a file, that the
// limit on threads left the kernel no thread to run it on. The first case may also give EFAULT.
verdict judge_result(const io_operation& operation, int result) noexcept {
    bool passes = false;
    switch (-result) {
    case ECANCELED: return is_on_file(operation) ? verdict::needs_a_thread : verdict::retry;
    case EINTR: passes = true; break;
    case EFAULT: passes = operation.submitter != submitting_thread(); break;
    case EAGAIN: passes = operation.kind != io_kind::read_next && operation.kind != io_kind::open; break;
    default: break;
    }
    return passes ? verdict::retry : verdict::finished;
}

void finish_with(io_operation& operation, int result) noexcept {
    if (result < 0) {
        operation.finish(0, {-result, std::system_category()});
        return;
    }
    if (operation.kind == io_kind::open) operation.target->native = result;
    operation.finish(operation.kind == io_kind::accept ? io_operation::not_ready : static_cast<std::size_t>(result));
}

} // namespace millrace::detail
