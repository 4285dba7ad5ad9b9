#include "backend/uring/ring.hpp"

#include "native.hpp"

#include <millrace/runtime/detail/driver.hpp>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include <poll.h>
#include <sys/socket.h>

namespace millrace::detail {
namespace {

[[noreturn]] void refuse(int code) {
    const char* cause = "";
    if (code == EPERM || code == EACCES)
        cause = "; a seccomp filter (such as Docker's default profile) or kernel.io_uring_disabled forbids it";
    if (code == ENOSYS || code == EINVAL)
        cause = "; the kernel is older than 5.7 or built without it, or a sandbox or emulator hides it";
    if (code == ENOMEM) cause = "; the locked-memory limit (ulimit -l) may be too low";
    const std::error_code failure{code, std::system_category()};
    throw io_error{
        failure, {}, "cannot use io_uring: " + failure.message() + cause + "; use the asio or the automatic backend"};
}

std::int64_t this_thread() noexcept {
    static std::atomic<std::int64_t> threads{0};
    thread_local const std::int64_t number = threads.fetch_add(1, std::memory_order_relaxed);
    return number;
}

void prepare(io_uring_sqe& entry, io_operation& operation) noexcept {
    operation.backend_words[0] = this_thread();
    const int fd = operation.target != nullptr ? static_cast<int>(operation.target->native) : -1;
    const auto size = static_cast<unsigned>(std::min<std::size_t>(operation.size, 0x7ffff000)); // The most Linux moves.
    constexpr std::uint64_t nanoseconds = 1'000'000'000;
    switch (operation.kind) {
    case io_kind::open:
        io_uring_prep_openat(&entry, AT_FDCWD, operation.target->path.c_str(), native::open_flags(operation), 0666);
        break;
    case io_kind::read_at: io_uring_prep_read(&entry, fd, operation.data, size, operation.offset); break;
    case io_kind::write_at: io_uring_prep_write(&entry, fd, operation.data, size, operation.offset); break;
    case io_kind::sync: io_uring_prep_fsync(&entry, fd, 0); break;
    case io_kind::wait_readable: io_uring_prep_poll_add(&entry, fd, POLLIN); break;
    case io_kind::wait_writable: io_uring_prep_poll_add(&entry, fd, POLLOUT); break;
    case io_kind::write_next: std::terminate(); // The ring would raise SIGPIPE, so these go to the blocking pool.
    case io_kind::read_next: io_uring_prep_read(&entry, fd, operation.data, size, ~std::uint64_t{0}); break;
    case io_kind::receive: io_uring_prep_recv(&entry, fd, operation.data, size, 0); break;
    case io_kind::send: io_uring_prep_send(&entry, fd, operation.data, size, MSG_NOSIGNAL); break;
    case io_kind::accept: io_uring_prep_accept(&entry, fd, nullptr, nullptr, SOCK_CLOEXEC); break;
    case io_kind::connect: io_uring_prep_connect(&entry, fd, static_cast<const sockaddr*>(operation.data), size); break;
    case io_kind::sleep:
        static_assert(sizeof(__kernel_timespec) == sizeof operation.backend_words);
        operation.backend_words = {static_cast<std::int64_t>(operation.offset / nanoseconds),
                                   static_cast<std::int64_t>(operation.offset % nanoseconds)};
        io_uring_prep_timeout(&entry, reinterpret_cast<__kernel_timespec*>(operation.backend_words.data()), 0,
                              IORING_TIMEOUT_ABS);
        break;
    }
    io_uring_sqe_set_data(&entry, &operation);
}

// A cached read is copied inside the submit call. Held back, many would add up to one long stall,
// and their bytes would be cold by the time they are parsed.
bool suits_batching(const io_operation& operation) noexcept {
    const bool on_file = operation.kind == io_kind::read_at || operation.kind == io_kind::write_at;
    return on_file ? operation.target->direct : operation.kind == io_kind::receive || operation.kind == io_kind::send;
}

// An unrequested ECANCELED means that the thread which submitted the operation has exited. So may
// EFAULT, unless that thread is this one.
bool should_retry(const io_operation& operation, int result) noexcept {
    if (result == -EFAULT) return operation.backend_words[0] != this_thread();
    return result == -EINTR || result == -ECANCELED ||
           (result == -EAGAIN && operation.kind != io_kind::read_next && operation.kind != io_kind::open);
}

void finish(io_operation& operation, int result) noexcept {
    if (operation.kind == io_kind::sleep && result == -ETIME) result = 0;
    if (result < 0) {
        operation.finish(0, {-result, std::system_category()});
        return;
    }
    if (operation.kind == io_kind::open) operation.target->native = result;
    if (operation.kind == io_kind::accept) static_cast<io_handle*>(operation.data)->native = result;
    operation.finish(static_cast<std::size_t>(result));
}

} // namespace

ring::ring(unsigned entries) {
    io_uring_params params{};
    if (const int result = io_uring_queue_init_params(entries, &ring_, &params); result < 0) refuse(-result);
    // A filter may allow the setup and refuse io_uring_enter, so try that too.
    io_uring_sqe* probe = io_uring_get_sqe(&ring_);
    io_uring_prep_nop(probe);
    io_uring_sqe_set_data(probe, nullptr);
    constexpr unsigned needed = IORING_FEAT_NODROP | IORING_FEAT_FAST_POLL;
    const int result = (params.features & needed) == needed ? io_uring_submit(&ring_) : -ENOSYS;
    if (result < 0) {
        io_uring_queue_exit(&ring_);
        refuse(-result);
    }
    reap();
}

bool ring::has_completions() const noexcept {
    return __atomic_load_n(ring_.cq.ktail, __ATOMIC_RELAXED) != __atomic_load_n(ring_.cq.khead, __ATOMIC_RELAXED) ||
           (__atomic_load_n(ring_.sq.kflags, __ATOMIC_RELAXED) & IORING_SQ_CQ_OVERFLOW) != 0;
}

io_uring_sqe& ring::next_entry() noexcept {
    if (io_uring_sq_space_left(&ring_) == 0) submit();
    return *io_uring_get_sqe(&ring_);
}

// io_uring_enter(2): a submit can be partial, and EBUSY or EAGAIN ask us to reap and try again.
void ring::submit() noexcept {
    while (io_uring_sq_ready(&ring_) != 0) {
        const int result = io_uring_submit(&ring_);
        if (result > 0) continue;
        if (result != 0 && result != -EINTR && result != -EBUSY && result != -EAGAIN && result != -ENOMEM) {
            // The entries point into tasks' frames and cannot be taken back.
            std::fprintf(stderr, "millrace: io_uring_enter failed with error %d; was the context used after fork?\n",
                         -result);
            std::terminate();
        }
        reap();
        relax();
    }
    held_back_.store(false, std::memory_order_relaxed);
}

void ring::reap() noexcept {
    io_uring_cqe* completion = nullptr;
    while (has_completions() && io_uring_peek_cqe(&ring_, &completion) == 0) {
        auto* operation = static_cast<io_operation*>(io_uring_cqe_get_data(completion));
        const int result = completion->res;
        io_uring_cqe_seen(&ring_, completion);
        if (operation == nullptr) continue; // The answer to a cancel; its target reports separately.
        if (should_retry(*operation, result)) {
            retries_.push_back(*operation);
        } else {
            finish(*operation, result);
        }
    }
}

void ring::reap_and_retry() noexcept {
    reap();
    while (auto* operation = static_cast<io_operation*>(retries_.pop_front())) {
        if (operation->cancel_requested.load(std::memory_order_relaxed)) {
            finish(*operation, -ECANCELED);
        } else {
            prepare(next_entry(), *operation);
            submit();
        }
    }
}

void ring::start(io_operation& operation) noexcept {
    operation.backend_pointer = this;
    const std::lock_guard guard{mutex_};
    prepare(next_entry(), operation);
    if (suits_batching(operation) && retries_.empty()) {
        // Pairs with a worker that counts itself asleep and then polls: one of us sees the other.
        held_back_.store(true, std::memory_order_seq_cst);
        if (may_batch_submissions(operation.owner())) return;
    }
    submit();
    reap_and_retry();
}

// The kernel looks for the target inside this submit, and the operation cannot be destroyed before
// we return (X2). So a late cancel never hits another operation at the same address.
void ring::cancel(io_operation& operation) noexcept {
    const std::lock_guard guard{mutex_};
    io_uring_sqe& entry = next_entry();
    io_uring_prep_cancel(&entry, &operation, 0);
    io_uring_sqe_set_data(&entry, nullptr);
    submit();
    reap_and_retry();
}

void ring::poll(bool flush) noexcept {
    std::unique_lock lock{mutex_, std::defer_lock};
    if (flush && held_back_.load(std::memory_order_seq_cst)) {
        lock.lock();
        submit();
    } else if (!has_completions() || !lock.try_lock()) {
        return;
    }
    reap_and_retry();
}

} // namespace millrace::detail
