#include <millrace/io/detail/operation.hpp>
#include <millrace/io/timer.hpp>
#include <millrace/runtime/this_task.hpp>

#include <algorithm>

namespace millrace {
namespace {

using timer_clock = std::chrono::steady_clock;

timer_clock::time_point deadline_after(std::chrono::duration<double> length) {
    constexpr decltype(length) longest = std::chrono::years{100}; // So that the deadline cannot overflow.
    return timer_clock::now() +
           std::chrono::ceil<std::chrono::nanoseconds>(std::min(std::max(decltype(length)::zero(), length), longest));
}

detail::io_operation sleep_operation(timer_clock::time_point deadline) {
    return {detail::io_kind::sleep, nullptr, nullptr, 0,
            static_cast<std::uint64_t>(deadline.time_since_epoch().count())};
}

/// Lets other tasks run, and ignores a cancel.
class unchecked_yield {
public:
    using knows_tasks = void;

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <detail::task_promise Promise>
    void await_suspend(std::coroutine_handle<Promise> self) noexcept {
        task_ = &self.promise();
        detail::yield_operation{}.await_suspend(self);
    }
    void await_resume() const noexcept { task_->doing.end_wait(); }

private:
    detail::promise_base* task_ = nullptr;
};

// The work starts first, but another worker may steal this timer and run it sooner. So the work is
// given time to reach its first wait, though not for ever: it may be computing, and watching its token.
task<bool> expire_at(timer_clock::time_point deadline, detail::worker_turn first_turn,
                     timer_clock::time_point last_grace) {
    const detail::scope& home = co_await detail::current_scope{};
    if (home.stop_requested()) {
        // The work was ready at once. A loop of such waits must still give the worker up now and then.
        if (!detail::may_continue_inline()) co_await unchecked_yield{};
        co_return false;
    }
    co_await sleep_operation(deadline);
    while (!first_turn.is_over() && timer_clock::now() < last_grace)
        co_await sleep_operation(timer_clock::now() + std::chrono::milliseconds{1});
    co_return true;
}

} // namespace

task<void> sleep_for(std::chrono::duration<double> length) { co_await sleep_operation(deadline_after(length)); }

task<bool> detail::expire_after(std::chrono::duration<double> limit) {
    constexpr std::chrono::milliseconds grace{20};
    return expire_at(deadline_after(limit), worker_turn{}, deadline_after(grace));
}

} // namespace millrace
