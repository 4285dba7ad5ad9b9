#pragma once

#include <millrace/runtime/detail/awaiters.hpp>
#include <millrace/runtime/detail/join_point.hpp>

namespace millrace::detail {

/// Ends the job whose outermost task this is, which destroys the task.
MILLRACE_API std::coroutine_handle<> end_job(promise_base& root) noexcept;

/// What the promises of task and async_generator share: how they start, await and end.
struct coroutine_promise : promise_base, pooled {
    struct final_awaiter {
        [[nodiscard]] bool await_ready() const noexcept { return false; }
        template <task_promise Promise>
        MILLRACE_HOT std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> ended) const noexcept {
            promise_base& promise = ended.promise();
            promise.doing.set(activity::ended);
            if (promise.join != nullptr) return promise.join->arrive(promise);
            return promise.awaiter != nullptr ? transfer(*promise.awaiter) : end_job(promise);
        }
        void await_resume() const noexcept {}
    };

    [[nodiscard]] std::suspend_always initial_suspend() const noexcept { return {}; }
    [[nodiscard]] final_awaiter final_suspend() const noexcept { return {}; }
    void unhandled_exception() noexcept { failure = std::current_exception(); }

    template <class A>
    MILLRACE_HOT decltype(auto) await_transform(A&& operand,
                                                std::source_location here = std::source_location::current()) {
        place = here;
        using awaiter_type = awaiter_t<A>;
        if constexpr (foreign_awaiter<awaiter_type>) {
            return foreign_wait<awaiter_type>{std::in_place, std::forward<A>(operand)};
        } else if constexpr (has_member_co_await<A> || has_free_co_await<A>) {
            return get_awaiter(std::forward<A>(operand));
        } else if constexpr (!requires { operand.await_ready(); }) {
            return std::forward<A>(operand); // Its operator co_await can be seen only where it is awaited.
        } else if constexpr (copies_transformed_awaiters) {
            return in_place_wait<std::remove_reference_t<A>>{std::addressof(operand)};
        } else {
            return static_cast<A&>(operand);
        }
    }
};

} // namespace millrace::detail
