#pragma once

#include <millrace/runtime/detail/waiter.hpp>

#include <array>

namespace millrace::detail {

/// A lock with waiting tasks: the one mechanism under channels, locks, events, groups and the pipeline.
/// State that lies in its gated words needs no lock while nobody waits.
///
/// M1: whoever changes the guarded state runs the waiters' attempts before unlocking. So a woken task already has what
///     it waited for, and a cancelled task has taken nothing.
/// M2: tasks are scheduled after the unlock, so a woken task may destroy the monitor.
/// M3: a task that joins or leaves a line costs the other waiters no attempt, unless a waiter moves to the front.
class MILLRACE_API monitor {
public:
    /// A monitor has at most two gated words, which must outlive it. If it has any, no task overtakes a waiter of the
    /// same ordered line.
    using gated_words = std::array<gated_word*, 2>;

    monitor() noexcept = default;
    /// The arguments are for dumps: `first` says what the first line waits for, and `second` what the other lines wait
    /// for if that differs. `holder` is the id of the job that they all wait for, or zero.
    explicit monitor(const char* first, const char* second = nullptr,
                     const std::atomic<std::uint64_t>* holder = nullptr, gated_words words = {}) noexcept
        : words_{words}, first_purpose_{first}, second_purpose_{second}, holder_{holder} {}
    monitor(const monitor&) = delete;
    monitor& operator=(const monitor&) = delete;
    ~monitor();

    class [[nodiscard]] guard {
    public:
        explicit guard(monitor& locked) noexcept : monitor_{locked} { monitor_.lock(); }
        guard(const guard&) = delete;
        guard& operator=(const guard&) = delete;
        ~guard() { monitor_.serve_and_unlock(); }

    private:
        monitor& monitor_;
    };

    template <monitor_attempt Attempt>
    MILLRACE_HOT wait_operation<Attempt> until(Attempt attempt, wait_line line = wait_line::first,
                                               on_cancel policy = on_cancel::give_up) {
        return {*this, line, policy, std::move(attempt)};
    }

    /// Makes an attempt without waiting: first with no lock and, if that fails, with it.
    template <gated_attempt Attempt>
    MILLRACE_HOT bool try_now(Attempt&& attempt) {
        if (attempt(word_access::lock_free)) return true;
        const guard lock{*this};
        return attempt(word_access::locked);
    }

    /// The caller must hold the lock.
    [[nodiscard]] bool has_waiters() const noexcept {
        return !lines_[0].empty() || !lines_[1].empty() || !lines_[2].empty();
    }

private:
    friend waiter;
    [[nodiscard]] bool is_gated() const noexcept { return words_[0] != nullptr; }
    void lock() noexcept;
    void unlock() noexcept;
    void serve_and_unlock() noexcept;
    bool serve(wait_line line, linked_list<waiter>& served) noexcept;
    linked_list<waiter>& queue(wait_line line) noexcept { return lines_[static_cast<std::size_t>(line)]; }

    mutex mutex_;
    std::array<linked_list<waiter>, 3> lines_;
    gated_words words_{};
    const char* first_purpose_ = "a condition";
    const char* second_purpose_ = nullptr;
    const std::atomic<std::uint64_t>* holder_ = nullptr;
};

} // namespace millrace::detail
