#pragma once

#include <millrace/runtime/detail/join_point.hpp>

#include <cstdint>
#include <string>

namespace millrace::detail {

/// A wait for something outside the executor that holds the task's memory until it reports back:
/// an I/O operation, a blocking call, an Asio operation.
///
/// X1: the task resumes only after complete(), cancelled or not.
/// X2: abort() is called after begin() has returned, and never once the task has resumed.
class MILLRACE_API external_wait : private stop_hook {
public:
    using knows_tasks = void;

    external_wait() noexcept : stop_hook{} {}
    explicit external_wait(on_cancel policy) noexcept : stop_hook{}, policy_{policy} {}
    external_wait(external_wait&& not_started) noexcept : external_wait{not_started.policy_} {
        describe(not_started.note_.what, not_started.note_.subject, not_started.note_.holder);
    }

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <task_promise Promise>
    bool await_suspend(std::coroutine_handle<Promise> self) {
        return suspend(self.promise());
    }

    /// Ends the wait, from any thread. The object may be gone as soon as this has begun.
    void complete() noexcept;

    [[nodiscard]] scheduler& owner() const noexcept { return task_->home->owner(); }

    /// What a dump adds to the description. It is called from another thread while the wait goes on.
    [[nodiscard]] virtual std::string details() const { return {}; }

protected:
    ~external_wait() = default;

    /// For a dump, which says "waits for", `action` and `subject`. Call it no later than begin(), with
    /// text that outlives the wait.
    void describe(const char* action, const char* subject = nullptr,
                  const std::atomic<std::uint64_t>* holder = nullptr) noexcept {
        note_.what = action;
        note_.subject = subject;
        note_.holder = holder;
    }

    [[nodiscard]] bool is_complete() const noexcept { return note_.over.load(std::memory_order_relaxed); }

    /// The first step of await_resume(). Throws cancelled if the task was cancelled before begin() was due.
    void settle();

    /// This may be called between settle() and the end of await_resume(). See claim_races().
    [[nodiscard]] bool wins_races() const noexcept { return claim_races(*task_); }

private:
    enum class phase : std::uint8_t { starting, suspended, complete };

    /// Starts the work. If it throws, nothing was started.
    virtual void begin() = 0;

    /// Asks for an early complete(). The work may have completed already.
    virtual void abort() noexcept = 0;

    bool suspend(promise_base& task);
    bool begin_and_publish(promise_base& task);

    promise_base* task_ = nullptr;
    wait_note note_;
    atomic<phase> phase_{phase::starting};
    on_cancel policy_ = on_cancel::give_up;
    bool subscribed_ = false;
    bool refused_ = false;
};

} // namespace millrace::detail
