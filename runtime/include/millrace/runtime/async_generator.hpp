#pragma once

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

    struct promise_type : detail::coroutine_promise {
        detail::promised_value<T> value;
        bool running = false;
        bool closing = false;

        struct yield_awaiter : final_awaiter {
            promise_type* promise;
            void await_resume() const {
                if (promise->closing) throw cancelled{};
            }
        };

        promise_type(std::source_location defined = std::source_location::current()) noexcept { function = defined; }
        async_generator get_return_object() noexcept { return async_generator{*this}; }
        template <std::convertible_to<T> From = T>
        yield_awaiter yield_value(From&& from) {
            if (closing) throw cancelled{};
            value.emplace(std::forward<From>(from));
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
            return promise_->handle().done();
        }
        template <detail::task_promise Promise>
        std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> consumer) noexcept {
            promise_->running = true;
            return promise_->run_for(consumer.promise());
        }
        std::optional<T> await_resume() {
            if (promise_ == nullptr) return std::nullopt;
            if (std::exchange(promise_->running, false)) promise_->awaiter->doing.end_wait();
            if (promise_->failure) std::rethrow_exception(std::exchange(promise_->failure, nullptr));
            if (!promise_->value) return std::nullopt;
            std::optional<T> value{std::in_place, std::move(*promise_->value)};
            promise_->value.reset();
            return value;
        }

    private:
        promise_type* promise_;
    };

    /// It is no coroutine, so that a generator can be closed when there is no memory.
    class [[nodiscard]] close_operation {
    public:
        using knows_tasks = void;

        explicit close_operation(async_generator& generator) noexcept : generator_{&generator} {}
        operator task<void>() && { return detail::to_task(*this); }

        [[nodiscard]] bool await_ready() const {
            const bool has_started = generator_->promise_ != nullptr && generator_->promise_->awaiter != nullptr;
            return !has_started || generator_->next().await_ready();
        }
        template <detail::task_promise Promise>
        std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> consumer) noexcept {
            generator_->promise_->closing = true;
            return generator_->next().await_suspend(consumer);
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
    /// Cancel:   the generator's own waits throw cancelled.
    /// Throws:   what the generator threw, once; it has ended after that.
    next_operation next() noexcept { return next_operation{promise_}; }

    /// Makes the pending `co_yield` throw cancelled, and waits for the generator to end. Unlike the
    /// destructor, this lets it await its own clean-up. The operation converts to a task<void>.
    close_operation close() noexcept { return close_operation{*this}; }

private:
    explicit async_generator(promise_type& promise) noexcept : promise_{&promise} {}

    promise_type* promise_ = nullptr;
};

} // namespace millrace
