#pragma once

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/promise.hpp>

namespace millrace::detail {

/// Where the children of a when_all or when_any meet. The last to arrive resumes the parent.
struct MILLRACE_API join_point {
    scope children;
    promise_base* parent = nullptr;
    atomic<std::size_t> pending{0};
    /// The first child to fail or, in a race, to end or to take something. Its arrival stops the others.
    atomic<promise_base*> first{nullptr};
    spin_lock first_lock;
    bool race = false;

    /// Offers all children but the first to other workers, and gives the first to run on this one.
    template <class Children>
    MILLRACE_HOT std::coroutine_handle<> fork(promise_base& forker, const Children& all) noexcept {
        const std::size_t count = all.size();
        parent = &forker;
        if (count == 0) return transfer(forker);
        const priority level = forker.home->level();
        children.nest_in(*forker.home, level);
        pending.store(count, std::memory_order_relaxed);
        for (std::size_t index = 0; index != count; ++index) {
            promise_base& child = *all[index];
            child.home = &children;
            child.join = this;
            if (index + 1 != count) child.awaiter = all[index + 1];
        }
        promise_base& eldest = *all[0];
        eldest.doing.set(activity::running);
        forker.doing.wait_for(eldest);
        worker_core* const self = current_worker();
        if (self == nullptr || !self->hide_forks(all, level)) [[unlikely]] {
            if (!offer_siblings(eldest, count - 1)) return std::noop_coroutine();
        } else if (self->idle_workers->load(std::memory_order_seq_cst) != 0) [[unlikely]] {
            offer_hidden_forks(level);
        }
        return transfer(eldest);
    }

    /// Reports that a child has ended, and gives the handle to run next.
    MILLRACE_HOT std::coroutine_handle<> arrive(promise_base& child) noexcept {
        if (child.failure || race) [[unlikely]]
            stop_others_if_first(child);
        if (promise_base* const sibling = child.awaiter) {
            worker_core* const self = current_worker();
            if (self != nullptr && self->take_fork(sibling, priority::normal)) [[likely]]
                return hand_on(child, *sibling);
        } else if (pending.load(std::memory_order_acquire) == child.ran_before + 1) [[likely]] {
            return transfer(*parent); // The acquire has collected the values of any children that ran elsewhere.
        }
        return arrive_slowly(child);
    }

    /// The parent's first step when it resumes.
    MILLRACE_HOT void close() noexcept {
        parent->doing.end_wait();
        children.close();
    }

    MILLRACE_HOT void rethrow_first_failure() const {
        const promise_base* child = first.load(std::memory_order_relaxed);
        if (child != nullptr && child->failure) [[unlikely]]
            std::rethrow_exception(child->failure);
    }

    /// After a race that was cancelled from outside, makes a child that succeeded anyway the winner.
    template <class Children>
    void prefer_success(const Children& all) noexcept {
        if (!first.load(std::memory_order_relaxed)->failure || !parent->home->stop_requested()) return;
        for (std::size_t index = all.size(); index-- != 0;) {
            if (!all[index]->failure) first.store(all[index], std::memory_order_relaxed);
        }
    }

    /// Which of `count` children of a race starts first. The choice is random, so that no ready child can starve.
    static std::size_t pick_starter(std::size_t count) noexcept;

private:
    /// A sibling that nobody has stolen runs next and arrives for both, which saves an atomic step.
    MILLRACE_HOT static std::coroutine_handle<> hand_on(const promise_base& child, promise_base& sibling) noexcept {
        MILLRACE_ASSERT(sibling.doing.word() == activity::unstarted, "D3");
        sibling.ran_before = child.ran_before + 1;
        sibling.doing.set(activity::running);
        return transfer(sibling);
    }

    /// Returns false in a simulation, where the eldest child is queued too, so that any child may start first.
    static bool offer_siblings(promise_base& eldest, std::size_t count) noexcept;
    static void offer_hidden_forks(priority level) noexcept;
    void stop_others_if_first(promise_base& child) noexcept;
    std::coroutine_handle<> arrive_slowly(promise_base& child) noexcept;
};

/// Holds still the races that a task would win by ending its present wait, so that the wait can take
/// what it waits for and win them in one step.
///
/// A1: of the children of a when_any that are Millrace's own waits, none but the winner takes anything.
class MILLRACE_API race_claim {
public:
    explicit race_claim(promise_base& task, wait_effect effect = wait_effect::takes) noexcept
        : task_{task.forwards ? &task : nullptr}, effect_{effect} {
        if (task_ != nullptr) lock();
    }
    race_claim(const race_claim&) = delete;
    race_claim& operator=(const race_claim&) = delete;
    ~race_claim() {
        if (task_ != nullptr) unlock();
    }

    [[nodiscard]] bool lost() const noexcept { return lost_; }
    void win() noexcept { won_ = true; }

private:
    void lock() noexcept;
    void unlock() const noexcept;

    promise_base* task_;
    wait_effect effect_;
    bool lost_ = false;
    bool won_ = false;
};

/// For a wait that can take something only by trying, as a read does. Once the wait has its result, it calls this to
/// win every race that the result decides. If a race is already lost, this returns false. The wait must then keep the
/// result for the next call, or else make its object refuse further use, and throw cancelled (A1).
inline bool claim_races(promise_base& task, wait_effect effect = wait_effect::takes) noexcept {
    race_claim claim{task, effect};
    if (!claim.lost()) claim.win();
    return !claim.lost();
}

/// claim_races() for a coroutine of several waits, none of which may decide a race. It never suspends, and it must be
/// the coroutine's last await.
class [[nodiscard]] win_races {
public:
    using knows_tasks = void;

    win_races() noexcept = default;
    explicit win_races(wait_effect effect) noexcept : effect_{effect} {}

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <task_promise Promise>
    bool await_suspend(std::coroutine_handle<Promise> self) noexcept {
        promise_base& task = self.promise();
        task.forwards = true;
        const bool may_be_in_a_race = task.join != nullptr || (task.awaiter != nullptr && task.awaiter->forwards);
        won_ = !may_be_in_a_race || claim_races(task, effect_);
        return false;
    }
    [[nodiscard]] bool await_resume() const noexcept { return won_; }

private:
    wait_effect effect_ = wait_effect::takes;
    bool won_ = false;
};

} // namespace millrace::detail
