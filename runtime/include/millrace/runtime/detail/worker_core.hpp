#pragma once

#include <millrace/runtime/detail/fork_stack.hpp>
#include <millrace/runtime/detail/frame_pool.hpp>
#include <millrace/runtime/priority.hpp>

#include <array>
#include <cstdint>

namespace millrace::detail {

struct local_values;

/// A count that one thread changes and any thread reads.
class counter {
public:
    void add(std::uint64_t amount = 1) noexcept { set(value() + amount); }
    void set(std::uint64_t value) noexcept { value_.store(value, std::memory_order_relaxed); }
    [[nodiscard]] std::uint64_t value() const noexcept { return value_.load(std::memory_order_relaxed); }

private:
    std::atomic<std::uint64_t> value_{0};
};

/// The part of a worker that tasks use inline, so that a fork which nobody steals makes no call.
struct alignas(cache_line_bytes) worker_core {
    /// Every so many turns, a worker looks past the queue that keeps it busy.
    static constexpr std::uint64_t fairness_turns = 64;
    static constexpr unsigned most_transfers = 256;

    explicit worker_core(const atomic<std::uint64_t>& idle) : idle_workers{&idle} {}

    fork_stack& forks_at(priority level) noexcept { return forks[static_cast<std::size_t>(level)]; }

    /// A branch, unlike an index, does not make the push wait for `level` to be loaded.
    template <class Children>
    MILLRACE_HOT bool hide_forks(const Children& children, priority level) noexcept {
        if (level == priority::normal) [[likely]]
            return forks_at(priority::normal).push_hidden(children);
        return forks_at(priority::background).push_hidden(children);
    }

    /// Takes a fork back without a trip through the worker's loop, unless it is time to look at other work.
    MILLRACE_HOT bool take_fork(const promise_base* wanted, priority level) noexcept {
        const std::uint64_t turn = turns.value() + 1;
        if (turn % fairness_turns == 0 || !forks_at(level).take(wanted)) return false;
        turns.set(turn);
        return true;
    }

    std::array<fork_stack, 2> forks;
    alignas(cache_line_bytes) counter turns;      ///< Tasks taken from a queue.
    const atomic<std::uint64_t>* idle_workers;    ///< Zero while none searches or sleeps.
    unsigned transfers = 0;                       ///< Since the worker's loop last resumed a task.
    unsigned inline_waits_left = 64;              ///< Before a task whose waits never block must let others run.
    const local_values* running_values = nullptr; ///< The task-local values of the running task.
    frame_pool frames;
};

/// The calling thread's worker, or null.
#ifdef MILLRACE_INLINE_THREAD_LOCAL
[[gnu::tls_model("initial-exec")]] MILLRACE_API extern constinit thread_local worker_core* this_worker;
MILLRACE_HOT worker_core* current_worker() noexcept { return this_worker; }
#else
[[gnu::noinline]] MILLRACE_API worker_core* current_worker() noexcept;
#endif

MILLRACE_API void* allocate_frame_slowly(std::size_t bytes);
MILLRACE_API void free_frame_slowly(void* frame, std::size_t bytes) noexcept;

/// Frames come from the current worker's free lists. Any thread may free one, at any time.
MILLRACE_HOT void* allocate_frame(std::size_t bytes) {
    if (worker_core* self = current_worker()) [[likely]] {
        if (void* frame = self->frames.take(bytes)) [[likely]]
            return frame;
    }
    return allocate_frame_slowly(bytes);
}

MILLRACE_HOT void free_frame(void* frame, std::size_t bytes) noexcept {
    worker_core* self = current_worker();
    if (self == nullptr || !self->frames.keep(frame, bytes)) [[unlikely]]
        free_frame_slowly(frame, bytes);
}

/// A base for whatever is allocated as a frame.
struct pooled {
    // NOLINTNEXTLINE(misc-new-delete-overloads): only the sized form is used
    MILLRACE_HOT static void* operator new(std::size_t bytes) { return allocate_frame(bytes); }
    MILLRACE_HOT static void operator delete(void* frame, std::size_t bytes) noexcept { free_frame(frame, bytes); }
};

} // namespace millrace::detail
