#include "backend/uring/ring.hpp"

#include "backend/backend.hpp"
#include "backend/uring/entries.hpp"
#include "native.hpp"

#include <millrace/runtime/detail/driver.hpp>

#include <cstdio>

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

// The blocking pool may still have a thread. If not, a stalled worker is better than a failed read.
void rescue(io_operation& operation) noexcept {
    if (operation.cancel_requested.load(std::memory_order_relaxed)) {
        finish_with(operation, -ECANCELED);
        return;
    }
    try {
        continue_on_pool(operation);
    } catch (const std::exception&) {
        native::perform(operation);
    }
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
}

void ring::reap() noexcept {
    io_uring_cqe* completion = nullptr;
    while (has_completions() && io_uring_peek_cqe(&ring_, &completion) == 0) {
        void* const subject = io_uring_cqe_get_data(completion);
        const int result = completion->res;
        io_uring_cqe_seen(&ring_, completion);
        if (subject == nullptr) continue; // The answer to a cancel; its target reports separately.
        auto* operation = static_cast<io_operation*>(subject);
        switch (judge_result(*operation, result)) {
        case verdict::finished: finish_with(*operation, result); break;
        case verdict::retry: retries_.push_back(*operation); break;
        case verdict::needs_a_thread: stranded_.push_back(*operation); break;
        }
    }
}

void ring::submit_staged() noexcept {
    blocking_work* oldest = nullptr;
    // Acquire pairs with the push in start().
    for (blocking_work* newest = staged_.exchange(nullptr, std::memory_order_acquire); newest != nullptr;) {
        blocking_work* older = std::exchange(newest->next, oldest);
        oldest = std::exchange(newest, older);
    }
    while (oldest != nullptr) {
        auto& operation = static_cast<io_operation&>(*std::exchange(oldest, oldest->next));
        prepare_entry(next_entry(), operation);
    }
    submit();
}

void ring::settle(std::unique_lock<std::mutex> lock) noexcept {
    while (auto* operation = static_cast<io_operation*>(retries_.pop_front())) {
        if (operation->cancel_requested.load(std::memory_order_relaxed)) {
            finish_with(*operation, -ECANCELED);
        } else {
            prepare_entry(next_entry(), *operation);
            submit();
        }
    }
    linked_list<blocking_work> stranded = std::exchange(stranded_, {});
    lock.unlock();
    while (auto* operation = static_cast<io_operation*>(stranded.pop_front())) rescue(*operation);
}

void ring::start(io_operation& operation) noexcept {
    operation.backend_pointer = this;
    operation.blocking_work::next = staged_.load(std::memory_order_relaxed);
    // Pairs with a worker that counts itself asleep and then polls: one of us sees the other.
    while (!staged_.compare_exchange_weak(operation.blocking_work::next, &operation, std::memory_order_seq_cst)) {}
    if (suits_batching(operation) && may_batch_submissions(operation.owner())) return;
    std::unique_lock lock{mutex_};
    submit_staged();
    reap();
    settle(std::move(lock));
}

// The kernel looks for the target inside this submit, and the operation cannot be destroyed before
// we return (X2). So a late cancel never hits another operation at the same address.
void ring::cancel(io_operation& operation) noexcept {
    std::unique_lock lock{mutex_};
    submit_staged();
    io_uring_sqe& entry = next_entry();
    io_uring_prep_cancel(&entry, &operation, 0);
    io_uring_sqe_set_data(&entry, nullptr);
    submit();
    reap();
    settle(std::move(lock));
}

void ring::poll(bool flush) noexcept {
    std::unique_lock lock{mutex_, std::defer_lock};
    if (flush && staged_.load(std::memory_order_seq_cst) != nullptr) {
        lock.lock();
        submit_staged();
    } else if (!has_completions() || !lock.try_lock()) {
        return;
    }
    reap();
    settle(std::move(lock));
}

} // namespace millrace::detail
