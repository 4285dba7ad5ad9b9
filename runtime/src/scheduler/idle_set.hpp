#pragma once

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/driver.hpp>
#include <millrace/runtime/detail/sync.hpp>

#include <concepts>
#include <cstdint>

namespace millrace::detail {

/// Counts the workers that search and sleep, and decides when one must be woken.
///
/// W1: while a task is queued, some worker is searching, has a wake-up pending, or none is asleep.
///
/// A pusher writes a queue and then reads these counts. A worker that stops searching, to run or to
/// sleep, writes the counts and then reads every queue. All of it is sequentially consistent, so at
/// least one of the two sees the other's write. For hidden forks, the sleeper's fence makes it so (D4).
class alignas(cache_line_bytes) idle_set {
public:
    idle_set(driver& parker, std::size_t most_searchers) noexcept : driver_{parker}, most_searchers_{most_searchers} {}

    /// Zero while no worker searches or sleeps.
    [[nodiscard]] const atomic<std::uint64_t>& counts() const noexcept { return counts_; }

    void after_push() noexcept {
        const std::uint64_t counts = counts_.load(std::memory_order_seq_cst);
        if (counts >= one_sleeper && searchers_in(counts) == 0) [[unlikely]]
            wake_one();
    }

    /// Returns false if enough workers are already spinning. Those workers keep W1 in this worker's place.
    [[nodiscard]] bool begin_search() noexcept {
        if (searchers_in(counts_.load(std::memory_order_relaxed)) >= most_searchers_) return false;
        counts_.fetch_add(1, std::memory_order_seq_cst);
        return true;
    }

    /// Pushers relied on this worker, so it must next look at the queues once more (W1).
    void end_search() noexcept {
        const std::uint64_t before = counts_.fetch_sub(1, std::memory_order_seq_cst);
        MILLRACE_ASSERT(searchers_in(before) != 0, "W1");
    }

    /// Sleeps, unless `has_work` says otherwise once pushers can see that we intend to.
    template <std::predicate HasWork>
    bool sleep_unless(HasWork has_work) noexcept {
        counts_.fetch_add(one_sleeper, std::memory_order_seq_cst);
        const bool sleeps = !has_work();
        if (sleeps) driver_.park();
        counts_.fetch_sub(one_sleeper, std::memory_order_seq_cst);
        // A pusher that saw the flag set skipped its wake-up. We look at the queues after this (W1).
        if (sleeps) wake_pending_.store(false, std::memory_order_seq_cst);
        return sleeps;
    }

    [[nodiscard]] bool anyone_asleep() const noexcept { return counts_.load(std::memory_order_seq_cst) >= one_sleeper; }

private:
    static constexpr std::uint64_t one_sleeper = std::uint64_t{1} << 32U;
    static std::uint64_t searchers_in(std::uint64_t counts) noexcept { return counts % one_sleeper; }

    [[gnu::noinline]] void wake_one() noexcept {
        if (wake_pending_.load(std::memory_order_seq_cst)) return;
        if (!wake_pending_.exchange(true, std::memory_order_seq_cst)) driver_.wake();
    }

    driver& driver_;
    std::size_t most_searchers_;
    atomic<std::uint64_t> counts_{0};
    atomic<bool> wake_pending_{false};
};

} // namespace millrace::detail
