#include "memory/memory_budget.hpp"

#include "scheduler/platform.hpp"

#include <millrace/detail/assert.hpp>

#include <algorithm>

namespace millrace::detail {
namespace {

/// How long a revocable account may hold memory that others wait for, without making progress.
constexpr std::chrono::milliseconds patience_with_peers{1000};
/// How long any other account keeps the turn without using it. Its consumer may be waiting for one of the waiters.
constexpr std::chrono::milliseconds patience_with_consumers{50};

constexpr unsigned turns_for_one_oldest = 4;

/// Enough to read ordinary rows in the smallest useful chunks.
constexpr std::size_t least_share_bytes = std::size_t{256} << 10U;

/// More than this makes no read faster, so a large machine does not leave more to hostile input.
std::size_t default_budget_bytes(std::size_t workers) {
    static const std::uint64_t usable = usable_memory_bytes();
    const std::uint64_t useful = std::max<std::uint64_t>(workers, 8) * (std::uint64_t{64} << 20U);
    return static_cast<std::size_t>(std::min(usable / 4, useful));
}

} // namespace

void memory_budget::open(memory_account& account) {
    const std::lock_guard lock{mutex_};
    if (limit_ == 0) limit_ = default_budget_bytes(workers_);
    accounts_.push_back(account);
    account_count_.fetch_add(1, std::memory_order_relaxed);
}

void memory_budget::close(memory_account& account) noexcept {
    const std::lock_guard lock{mutex_};
    accounts_.remove(account);
    account_count_.fetch_sub(1, std::memory_order_relaxed);
    if (turn_ == &account) turn_ = nullptr;
}

std::size_t memory_budget::share_bytes() const noexcept {
    return std::max(limit_ / 4 / account_count_.load(std::memory_order_relaxed), least_share_bytes);
}

// Accounts only count their progress, so that no read looks at a clock while memory is plentiful.
void memory_budget::note_activity(time_point now) noexcept {
    for (memory_account* each = accounts_.front(); each != nullptr; each = each->next) {
        const std::uint64_t progress = each->progress_.load(std::memory_order_relaxed);
        if (!each->is_waiting_ && progress - each->progress_seen_ < memory_account::least_progress_bytes) continue;
        each->progress_seen_ = progress;
        each->active_at_ = now;
    }
}

/// Takes the largest first, and only as many as it takes to make room. The turn's holder is never spared.
auto memory_budget::revoke_stalled(std::size_t wanted_bytes, time_point now) -> revocations {
    std::vector<std::pair<std::size_t, memory_account*>> stalled;
    std::size_t needed = wanted_bytes;
    for (memory_account* each = accounts_.front(); each != nullptr; each = each->next) {
        if (each->is_revoked_) continue;
        const std::size_t held = each->held();
        needed += held;
        if (each->revoke_ && held > share_bytes() && now - each->active_at_ > patience_with_peers)
            stalled.emplace_back(held, each);
    }
    std::ranges::sort(stalled, std::greater{}, &std::pair<std::size_t, memory_account*>::first);
    revocations due;
    due.reserve(stalled.size());
    for (const auto& [held, each] : stalled) {
        if (needed <= plentiful_bytes() && each != turn_) continue;
        needed -= held;
        each->is_revoked_ = true;
        due.push_back(std::exchange(each->revoke_, nullptr));
    }
    return due;
}

bool memory_budget::keeps_turn(const memory_account& holder, time_point now) const noexcept {
    const bool needs_turn = holder.held() + holder.wanted_.load(std::memory_order_relaxed) > share_bytes();
    const auto patience = holder.revoke_ ? patience_with_peers : patience_with_consumers;
    return needs_turn && !holder.is_revoked_ && now - holder.active_at_ <= patience;
}

// The newest waiter comes first, so that a crowd of hostile clients does not stand before the next honest client. When
// little is left, a waiter that cannot be revoked gives way to a larger waiter, which is likelier to end soon and give
// its memory back. Every few turns the oldest comes first instead, so that newcomers cannot keep it waiting (Y1).
void memory_budget::pass_turn(time_point now) noexcept {
    if (turn_ != nullptr && keeps_turn(*turn_, now)) return;
    const bool prefers_largest = used_bytes() > limit_ - limit_ / 4;
    const bool prefers_oldest = ++turns_ % turns_for_one_oldest == 0;
    turn_ = nullptr;
    for (memory_account* each = accounts_.front(); each != nullptr; each = each->next) {
        if (!each->is_waiting_ || each->is_revoked_) continue;
        if (turn_ != nullptr && prefers_oldest) break;
        if (turn_ == nullptr || !prefers_largest || each->revoke_ || each->held() >= turn_->held()) turn_ = each;
    }
    MILLRACE_ASSERT(turn_ != nullptr, "Y1"); // At least the account that is asking is waiting.
}

} // namespace millrace::detail
