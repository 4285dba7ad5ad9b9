#include "memory/memory_budget.hpp"
#include "scheduler/scheduler.hpp"

#include <algorithm>

namespace millrace::detail {

memory_account::memory_account(scheduler& owner) : list_links{}, budget_{owner.memory()} { budget_->open(*this); }

memory_account::~memory_account() { budget_->close(*this); }

void memory_account::add(std::size_t bytes) noexcept {
    held_.fetch_add(bytes, std::memory_order_relaxed);
    budget_->used_.fetch_add(bytes, std::memory_order_relaxed);
}

void memory_account::remove(std::size_t bytes) noexcept {
    held_.fetch_sub(bytes, std::memory_order_relaxed);
    budget_->used_.fetch_sub(bytes, std::memory_order_relaxed);
}

std::size_t memory_account::limit_bytes() const noexcept { return budget_->limit_; }

std::optional<std::size_t> memory_account::scarce_bytes() const noexcept {
    const std::size_t plenty = budget_->plentiful_bytes();
    const std::size_t used = budget_->used_bytes();
    if (used <= plenty / 2) return std::nullopt;
    return std::max((plenty - std::min(used, plenty)) / 8, budget_->share_bytes());
}

bool memory_account::has_room(std::size_t bytes) noexcept {
    if (budget_->used_bytes() + bytes > budget_->plentiful_bytes() && held() + bytes > budget_->share_bytes())
        return false;
    if (wanted_.load(std::memory_order_relaxed) != 0) wanted_.store(0, std::memory_order_relaxed);
    return true;
}

bool memory_account::must_give_up() const noexcept {
    const std::size_t own = held();
    return is_revocable_.load(std::memory_order_relaxed) && own > budget_->share_bytes() &&
           budget_->used_bytes() > budget_->limit_ + own;
}

memory_account::verdict memory_account::ask(std::size_t bytes, time_point now) {
    // A review walks through all the accounts, and every waiter asks every few milliseconds.
    constexpr std::chrono::milliseconds review_period{1};
    memory_budget::revocations due;
    bool has_turn = false;
    {
        const std::lock_guard lock{budget_->mutex_};
        if (is_revoked_ || must_give_up()) return verdict::give_up;
        wanted_.store(bytes, std::memory_order_relaxed);
        if (budget_->turn_ != this) {
            is_waiting_ = true;
            if (budget_->turn_ == nullptr || now - budget_->reviewed_at_ >= review_period) {
                budget_->reviewed_at_ = now;
                budget_->note_activity(now);
                due = budget_->revoke_stalled(std::min(bytes, budget_->limit_ / 4), now);
                budget_->pass_turn(now);
            }
        }
        has_turn = budget_->turn_ == this;
        // A peer that drips bytes makes its read ask for memory, but asking is not progress.
        if (has_turn && (std::exchange(is_waiting_, false) || !revoke_)) active_at_ = now;
    }
    for (const std::function<void()>& revoke : due) revoke();
    return has_turn ? verdict::go_on : verdict::wait;
}

void memory_account::stop_waiting() noexcept {
    const std::lock_guard lock{budget_->mutex_};
    is_waiting_ = false;
}

void memory_account::make_revocable(std::function<void()> revoke) {
    const std::lock_guard lock{budget_->mutex_};
    revoke_ = std::move(revoke);
    is_revocable_.store(true, std::memory_order_relaxed);
}

} // namespace millrace::detail
