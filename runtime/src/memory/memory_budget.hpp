#pragma once

#include <millrace/runtime/detail/memory_account.hpp>

#include <mutex>
#include <vector>

namespace millrace::detail {

/// The memory that all the reads and writes of one executor share. Accounts keep it alive.
///
/// Until half of it is used, nobody is held back. After that:
/// - An account within its fair share always goes on, so a new client with ordinary rows is served at once.
///   The shares add up to a quarter of the budget.
/// - One other account at a time has the turn to go on, and the last quarter is left to it. The rest wait.
/// - While anyone waits, a revocable account above its share that has made no progress for a while is revoked.
///
/// Y1: the turn goes to a waiter whenever its holder ends, shrinks or stalls, and no waiter is passed over for good.
class memory_budget {
public:
    using time_point = memory_account::time_point;

    /// A limit of zero selects the default for that many workers, which is computed when it is first needed.
    memory_budget(std::size_t limit_bytes, std::size_t workers) noexcept : limit_{limit_bytes}, workers_{workers} {}

    [[nodiscard]] std::size_t used_bytes() const noexcept { return used_.load(std::memory_order_relaxed); }

private:
    friend memory_account;
    using revocations = std::vector<std::function<void()>>;

    void open(memory_account& account);
    void close(memory_account& account) noexcept;

    [[nodiscard]] std::size_t plentiful_bytes() const noexcept { return limit_ / 2; }
    [[nodiscard]] std::size_t share_bytes() const noexcept;

    // These must be called under the lock.
    void note_activity(time_point now) noexcept;
    revocations revoke_stalled(std::size_t wanted_bytes, time_point now);
    [[nodiscard]] bool keeps_turn(const memory_account& holder, time_point now) const noexcept;
    void pass_turn(time_point now) noexcept;

    std::size_t limit_; ///< Constant once an account is open.
    std::size_t workers_;
    std::atomic<std::size_t> used_{0};
    std::atomic<std::size_t> account_count_{0};

    std::mutex mutex_;
    linked_list<memory_account> accounts_; ///< The oldest first.
    memory_account* turn_ = nullptr;
    unsigned turns_ = 0;
    time_point reviewed_at_;
};

} // namespace millrace::detail
