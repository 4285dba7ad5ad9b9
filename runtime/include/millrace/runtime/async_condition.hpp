#pragma once

#include <millrace/runtime/async_mutex.hpp>
#include <millrace/runtime/moved.hpp>

namespace millrace {

/// A condition variable for an async_mutex. Any thread may notify it, with or without the lock.
///
/// For both kinds of wait:
///
/// Resumes:  on any worker of the awaiting task's executor, holding the lock again, however the wait ends.
/// Lifetime: the condition, the guard and its mutex must outlive the await.
/// Cancel:   takes no notification: a notification that the task was given goes to the next waiter. The same holds for
///           losing a when_any.
/// Throws:   cancelled; usage_error if the guard holds no lock; what the predicate threw.
class MILLRACE_API async_condition {
public:
    /// Lets go of the lock until a notification comes. Another task may have changed the state again by then.
    task<void> wait(async_mutex::guard& held);

    /// Waits until `is_ready()`, which is called with the lock held.
    template <class Predicate>
        requires std::predicate<detail::argument_t<Predicate>&>
    task<void> wait(async_mutex::guard& held, Predicate&& is_ready) {
        return wait_until_ready(held, detail::accept(std::forward<Predicate>(is_ready)));
    }

    /// Wakes the task that has waited longest.
    void notify_one() noexcept;
    void notify_all() noexcept;

private:
    struct sleeper;

    template <std::predicate Predicate>
    task<void> wait_until_ready(async_mutex::guard& held, Predicate is_ready) {
        bool was_chosen = false;
        while (!is_ready()) was_chosen = co_await sleep(held);
        const bool won = co_await detail::win_races{};
        if (!won) give_up(was_chosen);
    }

    /// Returns true if notify_one() chose this task, and false if notify_all() woke it.
    task<bool> sleep(async_mutex::guard& held);
    [[noreturn]] void give_up(bool was_chosen);

    detail::mutex mutex_;
    detail::linked_list<sleeper> sleepers_;
};

} // namespace millrace
