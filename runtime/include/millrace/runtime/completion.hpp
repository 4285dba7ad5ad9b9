#pragma once

#include <millrace/runtime/detail/outcome.hpp>

namespace millrace {
namespace detail {

template <class T>
struct completion_state final : outcome_base {
    static T get(completion_state* state) {
        state->rethrow_failure();
        return state->value.copy_or_take();
    }

    std::atomic<bool> claimed{false};
    shared_value<T> value;
};

} // namespace detail

/// One result, set from any thread or callback and awaited by any number of coroutines. Copies share the result: give
/// the callback its own copy, and the callback may then safely run after the wait was cancelled.
template <task_value T = void>
class completion {
    using state = detail::completion_state<T>;

public:
    using value_type = T;
    using runs_by_itself = void;

    completion() : state_{new state} {}
    // A move copies, so that no handle is ever empty.
    completion(const completion&) noexcept = default;
    completion& operator=(const completion&) noexcept = default;
    ~completion() = default;

    /// Sets the value. The first set() or fail() decides; any later call returns false and does nothing.
    template <std::convertible_to<detail::stored_t<T>> Value = detail::stored_t<T>>
    bool set(Value&& value) const { // NOLINT(modernize-use-nodiscard): most callers are the only one
        return decide([&](state& shared) { shared.value.kept.emplace(std::forward<Value>(value)); });
    }

    bool set() const // NOLINT(modernize-use-nodiscard)
        requires std::is_void_v<T>
    {
        return set(std::monostate{});
    }

    /// Makes the waits throw `failure`, which must not be null.
    bool fail(const std::exception_ptr& failure) const { // NOLINT(modernize-use-nodiscard)
        if (!failure) throw usage_error{"a completion cannot fail with a null exception_ptr; call set()"};
        return decide([&](state& shared) { shared.failure = failure; });
    }

    [[nodiscard]] bool done() const noexcept { return state_->ready.is_open(); }

    /// Waits for the result. A value that cannot be copied goes to one awaiter.
    ///
    /// Resumes:  a task, on any worker of its own executor; another coroutine, inside set() or fail().
    /// Lifetime: the wait shares the result, so every handle may go first.
    /// Cancel:   ends the wait at once, and leaves the result for another awaiter.
    /// Throws:   what fail() was given, or what storing the value threw; cancelled.
    detail::outcome_wait<T, state> operator co_await() const noexcept { return {state_.get(), "a completion"}; }

private:
    template <std::invocable<state&> Store>
    [[nodiscard]] bool decide(Store store) const noexcept {
        state_->add_owner(); // An awaiter may destroy this handle.
        const detail::outcome_ptr<state> shared{state_.get()};
        if (shared->claimed.exchange(true, std::memory_order_relaxed)) return false;
        try {
            store(*shared);
        } catch (...) {
            shared->failure = std::current_exception();
        }
        shared->ready.open();
        return true;
    }

    detail::outcome_ptr<state> state_;
};

} // namespace millrace
