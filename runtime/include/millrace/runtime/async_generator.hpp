#pragma once

#include <millrace/runtime/detail/generator_promise.hpp>
#include <millrace/runtime/moved.hpp>
#include <millrace/runtime/task.hpp>

#include <optional>
#include <utility>

namespace millrace {

/// A coroutine that can both `co_await` and `co_yield`. It runs only while its consumer awaits
/// next(), with that consumer's executor, priority and stop token.
template <std::move_constructible T>
class [[nodiscard]] async_generator {
public:
    using value_type = T;

    struct promise_type : detail::generator_promise {
        detail::promised_value<T> value;

        struct yield_awaiter : final_awaiter {
            promise_type* promise;
            void await_resume() const {
                if (promise->closing) throw cancelled{};
            }
        };

        promise_type(std::source_location defined = std::source_location::current()) noexcept { function = defined; }
        async_generator get_return_object() noexcept { return async_generator{*this}; }
        template <class From = T>
            requires std::convertible_to<detail::passed_t<From>, T>
        yield_awaiter yield_value(From&& from) {
            if (closing) throw cancelled{};
            value.emplace(detail::pass_on(std::forward<From>(from)));
            return {{}, this};
        }
        void return_void() const noexcept {}
    };

    class [[nodiscard]] next_operation {
    public:
        using knows_tasks = void;

        explicit next_operation(promise_type* promise) noexcept : promise_{promise} {}

        [[nodiscard]] bool await_ready() const {
            if (promise_ == nullptr) return true;
            if (promise_->running) throw usage_error{"next() was awaited while an earlier next() is still waiting"};
            return promise_->handle().done() && !promise_->failure;
        }
        template <detail::task_promise Promise>
        std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> consumer) noexcept {
            return promise_->resume_for(consumer.promise(), static_cast<bool>(promise_->value));
        }
        std::optional<T> await_resume() {
            if (promise_ == nullptr || !promise_->running) return std::nullopt;
            promise_->end_turn(static_cast<bool>(promise_->value));
            if (!promise_->value) return std::nullopt;
            std::optional<T> value{std::in_place, std::move(*promise_->value)};
            promise_->value.reset();
            return value;
        }

    private:
        promise_type* promise_;
    };

    /// This is not a coroutine, so that a generator can be closed even when there is no memory.
    class [[nodiscard]] close_operation {
    public:
        using knows_tasks = void;

        explicit close_operation(async_generator& generator) noexcept : generator_{&generator} {}
        operator task<void>() && { return detail::to_task(*this); }

        [[nodiscard]] bool await_ready() const {
            promise_type* const promise = generator_->promise_;
            return generator_->next().await_ready() || promise->home == nullptr || promise->handle().done();
        }
        template <detail::task_promise Promise>
        std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> consumer) noexcept {
            generator_->promise_->value.reset();
            return generator_->promise_->close_for(consumer.promise());
        }
        void await_resume() const {
            async_generator ended{std::move(*generator_)};
            try {
                static_cast<void>(ended.next().await_resume());
            } catch (const cancelled&) { // NOLINT(bugprone-empty-catch): this is the end that was asked for
            }
        }

    private:
        async_generator* generator_;
    };

    async_generator() noexcept = default;
    async_generator(async_generator&& other) noexcept : promise_{std::exchange(other.promise_, nullptr)} {}
    async_generator& operator=(async_generator&& other) noexcept {
        async_generator taken{std::move(other)};
        std::swap(promise_, taken.promise_);
        return *this;
    }
    ~async_generator() {
        if (promise_ != nullptr) promise_->handle().destroy();
    }

    /// The next value, or nothing after the last.
    ///
    /// Resumes:  on the worker where the generator yielded.
    /// Lifetime: the generator must outlive the await.
    /// Cancel:   Millrace's readers go on where they were at the next call. In a generator of your own the waits throw
    ///           cancelled. A value that loses a when_any stays for the next call.
    /// Throws:   what the generator threw, at every later call too; usage_error after a cancel has ended it.
    next_operation next() noexcept { return next_operation{promise_}; }

    /// Makes the pending `co_yield` throw cancelled, and waits for the generator to end. Unlike the destructor, this
    /// lets the generator await its own clean-up. The operation converts to a task<void>.
    close_operation close() noexcept { return close_operation{*this}; }

private:
    explicit async_generator(promise_type& promise) noexcept : promise_{&promise} {}

    promise_type* promise_ = nullptr;
};

namespace detail {

/// Awaits `start()`, which must take nothing when it is cancelled. If a cancel pauses the generator that the task works
/// for, the wait starts again at the next call of next().
template <std::invocable Start>
task<await_result_t<std::invoke_result_t<Start>>> across_pauses(Start start, pause_on policy = pause_on::any_cancel) {
    for (;;) {
        try {
            co_return co_await start();
        } catch (const cancelled&) { // NOLINT(bugprone-empty-catch): a handler cannot await, so the pause follows
        }
        co_await pause_generator{policy};
    }
}

} // namespace detail
} // namespace millrace
