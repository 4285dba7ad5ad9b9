#pragma once

#include "block_cache.hpp"
#include "deque.hpp"
#include "frame_pool.hpp"

#include <millrace/runtime/detail/driver.hpp>
#include <millrace/runtime/detail/promise.hpp>

#include <array>
#include <vector>

namespace millrace::detail {

/// A count that one thread adds to and any thread reads.
class counter {
public:
    void add() noexcept { value_.store(value() + 1, std::memory_order_relaxed); }
    [[nodiscard]] std::uint64_t value() const noexcept { return value_.load(std::memory_order_relaxed); }

private:
    std::atomic<std::uint64_t> value_{0};
};

/// One thread's share of an executor: its queues, and the rules for what it runs next.
class worker {
public:
    /// Makes the calling thread this worker for as long as it lives.
    class binding {
    public:
        explicit binding(worker& bound) noexcept;
        binding(const binding&) = delete;
        binding& operator=(const binding&) = delete;
        ~binding();

    private:
        worker* before_;
    };

    worker(scheduler& owner, std::size_t index) : owner_{owner}, index_{index} {}

    /// The calling thread's worker, or null.
    static worker* current() noexcept;
    /// The same, but null too if it works for another scheduler.
    static worker* current_of(const scheduler& owner) noexcept;

    [[nodiscard]] scheduler& owner() const noexcept { return owner_; }
    [[nodiscard]] std::size_t index() const noexcept { return index_; }
    [[nodiscard]] priority running_level() const noexcept { return between_jobs_ ? priority::normal : running_level_; }
    [[nodiscard]] bool has_queued_work() const noexcept;

    /// Runs one job if it can find one, here or at another worker.
    bool run_one() noexcept;

    /// Runs jobs, and sleeps when there are none, until `finished` is set.
    void run_until(const atomic<bool>& finished) noexcept;

    void push_forks(std::span<promise_base* const> tasks, priority level) noexcept;
    /// Takes a fork back without a trip through the loop, unless it is time to look at other work.
    bool take_fork(const promise_base& task) noexcept;
    void push_ready(promise_base& task, bool wake_others) noexcept;
    std::coroutine_handle<> transfer(promise_base& task) noexcept;
    bool may_continue_inline() noexcept { return ++inline_waits_ < most_inline_waits; }

    frame_pool frames;
    block_cache blocks;
    counter jobs_run;
    counter steals;
    counter parks;

private:
    static constexpr unsigned most_transfers = 64;
    static constexpr unsigned most_inline_waits = 64;

    struct queues {
        work_deque<promise_base> forks; ///< Children of when_all: newest first, which bounds memory.
        work_deque<promise_base> ready; ///< Spawned, woken and yielded tasks: oldest first, which is fair.
    };

    queues& at(priority level) noexcept { return queues_[static_cast<std::size_t>(level)]; }
    promise_base* find() noexcept;
    promise_base* find_overdue() noexcept;
    promise_base* find_anywhere() noexcept;
    promise_base* take_ready(priority level) noexcept;
    promise_base* take_or_steal(priority level) noexcept;
    promise_base* spin(const atomic<bool>& finished) noexcept;
    void poll(driver::urgency level) noexcept;
    void run(promise_base& task) noexcept;

    std::array<queues, 2> queues_;
    scheduler& owner_;
    std::size_t index_;
    promise_base* bounced_ = nullptr; ///< Where a chain of transfers was cut; it goes on next.
    unsigned transfers_ = 0;
    unsigned inline_waits_ = 0;
    unsigned ticks_ = 0;
    priority running_level_ = priority::normal;
    bool between_jobs_ = true;
    bool owes_wake_ = false; ///< A wake-up was put off, since this worker may take the task itself.
};

} // namespace millrace::detail
