#pragma once

#include "diagnostics/trace_log.hpp"
#include "scheduler/block_cache.hpp"
#include "scheduler/work_queue.hpp"

#include <millrace/runtime/detail/driver.hpp>
#include <millrace/runtime/detail/promise.hpp>
#include <millrace/runtime/detail/simulator.hpp>

#include <array>
#include <random>

namespace millrace::detail {

/// How long one thread has been busy, for any thread to read.
class busy_timer {
public:
    void start() noexcept {
        if (!is_running(state_.value())) state_.add(1 - 2 * now());
    }
    void stop() noexcept {
        if (is_running(state_.value())) state_.add(2 * now() - 1);
    }
    [[nodiscard]] std::chrono::nanoseconds total() const noexcept {
        const std::uint64_t state = state_.value();
        return std::chrono::nanoseconds{(is_running(state) ? state + 2 * now() : state) / 2};
    }

private:
    static bool is_running(std::uint64_t state) noexcept { return state % 2 != 0; }
    static std::uint64_t now() noexcept {
        return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch() /
                                          std::chrono::nanoseconds{1});
    }

    counter state_; ///< Twice the total, less twice the start and plus one while it runs: one word, so never torn.
};

/// One thread's share of an executor: its queues, and the rules for what it runs next.
class worker : public worker_core {
public:
    /// Makes the calling thread this worker for as long as it lives.
    class binding {
    public:
        explicit binding(worker& bound) noexcept;
        binding(const binding&) = delete;
        binding& operator=(const binding&) = delete;
        ~binding();

    private:
        worker_core* before_;
    };

    worker(scheduler& owner, std::size_t index);

    /// The calling thread's worker, or null.
    static worker* current() noexcept { return static_cast<worker*>(current_worker()); }
    /// Returns the calling thread's worker, or null if there is none or it works for another scheduler.
    static worker* current_of(const scheduler& owner) noexcept {
        worker* const self = current();
        return self != nullptr && &self->owner() == &owner ? self : nullptr;
    }

    /// The calling thread's tap, if it is a worker that is being traced.
    static trace_tap* open_tap() noexcept {
        worker* const self = current();
        return self != nullptr && self->tap->is_open() ? self->tap.get() : nullptr;
    }

    [[nodiscard]] scheduler& owner() const noexcept { return owner_; }
    [[nodiscard]] std::size_t index() const noexcept { return index_; }
    [[nodiscard]] priority running_level() const noexcept { return between_jobs_ ? priority::normal : running_level_; }
    [[nodiscard]] bool has_queued_work() const noexcept;
    [[nodiscard]] bool hides_forks() const noexcept { return forks[0].hiding() || forks[1].hiding(); }
    [[nodiscard]] std::size_t queued(priority level) noexcept {
        return ready_at(level).size() + forks_at(level).size();
    }

    /// Runs one job if it can find one, here or at another worker.
    bool run_one() noexcept;

    /// Runs jobs, and sleeps when there are none, until `finished` is set.
    void run_until(const atomic<bool>& finished) noexcept;

    /// Pushes `count` siblings from `first` on. False if there is no memory for them.
    bool share_forks(promise_base& first, std::size_t count) noexcept;
    /// As take_fork(), but only while normal work cannot have been waiting for long.
    bool take_background_fork(const promise_base& task) noexcept;
    void push_ready(promise_base& task, bool wake_others) noexcept;
    /// Has the loop resume `task` as soon as the present task has suspended.
    void run_next(promise_base& task) noexcept;
    bool may_continue_inline() noexcept;
    std::size_t random_below(std::size_t bound) noexcept {
        return simulated != nullptr ? simulated->random_below(bound) : random_() % bound;
    }

    simulator* const simulated; ///< Null on a real executor.
    block_cache blocks;
    job_identity* running_job = nullptr;
    counter running_job_id; ///< Zero between tasks.
    counter steals;
    counter parks;
    std::array<counter, 4> io_tallies;
    busy_timer busy;
    const std::shared_ptr<trace_tap> tap = std::make_shared<trace_tap>(); ///< A trace may outlive the worker.
    std::uint64_t next_job_id = 0; ///< This worker may hand out the ids from here to last_job_id.
    std::uint64_t last_job_id = 0;

private:
    work_queue<promise_base>& ready_at(priority level) noexcept { return ready_[static_cast<std::size_t>(level)]; }

    // In finding.cpp.
    promise_base* find() noexcept;
    promise_base* find_overdue() noexcept;
    promise_base* find_nearby() noexcept;
    promise_base* find_anywhere() noexcept;
    promise_base* take_ready(priority level) noexcept;
    promise_base* take_own(priority level) noexcept;
    promise_base* steal(priority level, std::size_t victims) noexcept;
    promise_base* steal_ready(worker& victim, priority level) noexcept;
    promise_base* spin(const atomic<bool>& finished) noexcept;
    worker& peer(std::size_t number) noexcept;
    void poll(driver::urgency level) noexcept;

    promise_base* find_by_seed() noexcept; // In simulated.cpp.

    void renew_inline_waits() noexcept;
    void run(promise_base& task) noexcept;

    /// Spawned, woken and yielded tasks: oldest first, which is fair.
    std::array<work_queue<promise_base>, 2> ready_;
    scheduler& owner_;
    std::size_t index_;
    std::minstd_rand random_;
    promise_base* next_ = nullptr; ///< Where a chain of transfers was cut; it goes on next.
    std::uint64_t background_due_ = 0;
    decltype(spin_clock::now()) background_began_{};
    decltype(spin_clock::now()) last_steal_{};
    unsigned shared_in_a_row_ = 0;
    priority running_level_ = priority::normal;
    bool between_jobs_ = true;
    bool owes_wake_ = false; ///< A wake-up was put off, since this worker may take the task itself.
};

/// A worker starts background work after this many turns, however much normal work there is.
inline constexpr std::uint64_t background_turns = 256;

} // namespace millrace::detail
