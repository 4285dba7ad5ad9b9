#pragma once

#include <millrace/runtime/detail/job_state.hpp>

namespace millrace {

template <task_value T = void>
class job;

namespace detail {

struct job_access {
    template <class T>
    static job<T> make(std::shared_ptr<job_outcome<T>> state) noexcept {
        return job<T>{std::move(state)};
    }
    template <class T>
    static const std::shared_ptr<job_outcome<T>>& state(const job<T>& handle) noexcept {
        return handle.state_;
    }
};

} // namespace detail

/// A handle to spawned work. Copies share the job, and dropping them all lets it run on.
/// A default-constructed handle stands for no job: it is done, and `after` ignores it.
template <task_value T>
class job {
public:
    using value_type = T;

    job() noexcept = default;

    /// Whether the job has ended. Once it has, everything it wrote is visible to the caller.
    [[nodiscard]] bool done() const noexcept { return !state_ || state_->done(); }

    /// Asks the job to stop. One that has not started never will.
    void cancel() const noexcept {
        if (state_) state_->cancel();
    }

    /// The value of a job that is done, or its exception. A value that cannot be copied is moved out.
    T get() const { // NOLINT(modernize-use-nodiscard): also called to rethrow
        if constexpr (std::is_void_v<T>) {
            if (!state_) return;
        }
        if (!state_ || !done()) throw usage_error{"this job has no result yet; await it, or wait for done()"};
        if constexpr (std::copy_constructible<T>) {
            state_->rethrow_failure();
            return *state_->value;
        } else {
            return state_->take();
        }
    }

    /// Waits for the job and gives get().
    ///
    /// Resumes:  on any worker of the awaiting task's executor.
    /// Cancel:   ends the wait and leaves the job running.
    /// Throws:   what the job threw; cancelled.
    typename task<T>::awaiter operator co_await() const { return wait(*this).operator co_await(); }

private:
    friend detail::job_access;
    explicit job(std::shared_ptr<detail::job_outcome<T>> state) noexcept : state_{std::move(state)} {}

    static task<T> wait(job self) {
        if (!self.done()) co_await self.state_->until_done();
        co_return self.get();
    }

    std::shared_ptr<detail::job_outcome<T>> state_;
};

} // namespace millrace
