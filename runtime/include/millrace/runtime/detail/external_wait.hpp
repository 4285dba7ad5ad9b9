#pragma once

#include <millrace/runtime/detail/promise.hpp>

#include <cstdint>

namespace millrace::detail {

/// A wait for something outside the executor that holds the task's memory until it reports back:
/// an I/O operation, a blocking call, an Asio operation.
///
/// X1: the task resumes only after complete(), cancelled or not.
/// X2: abort() is called after begin() has returned, and never once the task has resumed.
class MILLRACE_API external_wait : private stop_hook {
public:
    external_wait() noexcept : stop_hook{} {}
    external_wait(external_wait&& /*not_started*/) noexcept : external_wait{} {}

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <task_promise Promise>
    bool await_suspend(std::coroutine_handle<Promise> self) {
        return suspend(self.promise());
    }

    /// Ends the wait, from any thread. The object may be gone as soon as this has begun.
    void complete() noexcept;

    [[nodiscard]] scheduler& owner() const noexcept { return task_->home->owner(); }

protected:
    ~external_wait() = default;

    /// The first step of await_resume().
    void settle() noexcept;

private:
    enum class phase : std::uint8_t { starting, suspended, complete };

    /// Starts the work. If it throws, nothing was started.
    virtual void begin() = 0;

    /// Asks for an early complete(). The work may have completed already.
    virtual void abort() noexcept = 0;

    bool suspend(promise_base& task);

    promise_base* task_ = nullptr;
    atomic<phase> phase_{phase::starting};
    bool subscribed_ = false;
};

} // namespace millrace::detail
