#pragma once

#include <millrace/runtime/detail/callable.hpp>
#include <millrace/runtime/detail/job_state.hpp>

namespace millrace {

template <task_value T = void>
class job;

namespace detail {

template <class T>
using job_ptr = outcome_ptr<job_outcome<T>>;

struct job_access {
    template <class T>
    static job<T> make(job_ptr<T> state) noexcept {
        return job<T>{std::move(state)};
    }
    template <class T>
    static const job_ptr<T>& state(const job<T>& handle) noexcept {
        return handle.state_;
    }
};

template <class T>
result<T> result_of(job_outcome<T>* ended) {
    try {
        if constexpr (std::is_void_v<T>) {
            job_outcome<T>::get(ended);
            return {std::in_place, std::monostate{}};
        } else {
            return {std::in_place, job_outcome<T>::get(ended)};
        }
    } catch (...) {
        return result<T>{std::current_exception()};
    }
}

/// Calls a function when a job ends, and then deletes itself.
template <class T, class Callback>
struct job_callback : latch_listener {
    job_callback(job_ptr<T> watched, Callback function)
        : latch_listener{{}, call}, state{std::move(watched)}, callback{std::move(function)} {}

    static void call(latch_listener& listener) noexcept {
        const std::unique_ptr<job_callback> self{static_cast<job_callback*>(&listener)};
        try {
            std::move(self->callback)(result_of(self->state.get()));
        } catch (...) {
            report_callback_failure(*self->state);
        }
    }

    job_ptr<T> state;
    Callback callback;
};

} // namespace detail

/// A handle to spawned work. Copies share the job, and dropping them all lets it run on.
/// A default-constructed handle stands for no job: it is done, and `after` ignores it.
template <task_value T>
class job {
public:
    using value_type = T;
    using runs_by_itself = void;

    job() noexcept = default;

    /// Whether the job has ended. Once it has, everything it wrote is visible to the caller.
    [[nodiscard]] bool done() const noexcept { return !state_ || state_->done(); }

    /// Asks the job to stop. A job that has not started never will, and ends once its dependencies have.
    void cancel() const noexcept {
        if (state_) state_->cancel();
    }

    /// The value of a job that is done, or its exception. A value that cannot be copied is moved out.
    T get() const { // NOLINT(modernize-use-nodiscard): also called to rethrow
        return detail::job_outcome<T>::get(state_.get());
    }

    /// Calls `callback` exactly once with what get() would give or throw, also if the job never ran. The call is made
    /// on the worker where the job ends, and what it throws goes to on_unhandled_error. For a job that is done, the
    /// call is made at once, on the calling thread.
    template <std::invocable<result<T>> Callback>
    void on_done(Callback callback) const {
        detail::refuse_coroutine<std::invoke_result_t<Callback, result<T>>>();
        auto pending = std::make_unique<detail::job_callback<T, Callback>>(state_, std::move(callback));
        if (state_ && state_->ready.listen(*pending)) {
            static_cast<void>(pending.release()); // NOLINT(bugprone-unused-return-value): it deletes itself
        } else {
            std::move(pending->callback)(detail::result_of(state_.get()));
        }
    }

    /// Waits for the job and gives get(). It needs no memory, and any library's coroutine may await it.
    ///
    /// Resumes:  a task, on any worker of its own executor; another coroutine, where the job ended.
    /// Cancel:   ends the wait and leaves the job running.
    /// Throws:   what the job threw; cancelled.
    detail::outcome_wait<T, detail::job_outcome<T>> operator co_await() const noexcept {
        return {state_.get(), detail::job_state::awaited_as, state_ ? &state_->id : nullptr};
    }

private:
    friend detail::job_access;
    explicit job(detail::job_ptr<T> state) noexcept : state_{std::move(state)} {}

    detail::job_ptr<T> state_;
};

} // namespace millrace
