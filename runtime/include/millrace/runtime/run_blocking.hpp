#pragma once

#include <millrace/runtime/detail/blocking_work.hpp>
#include <millrace/runtime/detail/callable.hpp>
#include <millrace/runtime/detail/external_wait.hpp>
#include <millrace/runtime/detail/local_values.hpp>
#include <millrace/runtime/moved.hpp>
#include <millrace/runtime/task.hpp>

#include <functional>

namespace millrace {
namespace detail {

template <class Function>
class blocking_call final : public external_wait, private blocking_work {
public:
    using value_type = std::remove_cvref_t<std::invoke_result_t<Function&>>;

    explicit blocking_call(Function& function) noexcept : blocking_work{}, function_{&function} {}
    blocking_call(blocking_call&& other) noexcept : blocking_call{*other.function_} {}

    value_type await_resume() {
        settle();
        if (withdrawn_) throw cancelled{};
        return outcome_.take();
    }

private:
    void begin() override {
        describe("a blocking call");
        values_ = running_local_values();
        run = [](blocking_work& self) noexcept { static_cast<blocking_call&>(self).call(); };
        submit_blocking(owner(), *this);
    }

    void abort() noexcept override {
        if (!withdraw_blocking(owner(), *this)) return;
        withdrawn_ = true;
        complete();
    }

    void call() noexcept {
        const local_values* const before = exchange_local_values(values_);
        try {
            if constexpr (std::is_void_v<value_type>) {
                std::invoke(*function_);
            } else {
                outcome_.return_value(std::invoke(*function_));
            }
        } catch (...) {
            outcome_.unhandled_exception();
        }
        exchange_local_values(before);
        complete();
    }

    Function* function_;
    const local_values* values_ = nullptr;
    value_promise<value_type> outcome_;
    bool withdrawn_ = false;
};

template <class Function>
task<final_result_t<Function&>> blocking_task(Function function) {
    if constexpr (lazy_task<std::invoke_result_t<Function&>>) {
        auto work = co_await blocking_call<Function>{function};
        co_return co_await work;
    } else {
        co_return co_await blocking_call<Function>{function};
    }
}

} // namespace detail

/// Calls `function` on a pool of threads that may block, so that no worker does. If it gives a
/// task, that is then awaited, on the workers.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the call has ended when the task resumes, so it may refer to the awaiter's locals.
/// Cancel:   a call that has not started never will; a call that has started is waited for.
/// Throws:   what the function threw; cancelled.
template <class Function>
    requires std::invocable<detail::argument_t<Function>&>
task<detail::final_result_t<detail::argument_t<Function>&>> run_blocking(Function&& function) {
    return detail::blocking_task(detail::accept(std::forward<Function>(function)));
}

} // namespace millrace
