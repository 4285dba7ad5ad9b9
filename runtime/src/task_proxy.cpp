#include <millrace/runtime/detail/awaiters.hpp>

namespace millrace::detail {
namespace {

struct stand_in_coroutine {
    struct promise_type : pooled {
        stand_in_coroutine get_return_object() noexcept {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        [[nodiscard]] std::suspend_always initial_suspend() const noexcept { return {}; }
        [[nodiscard]] std::suspend_always final_suspend() const noexcept { return {}; }
        void return_void() const noexcept {}
        void unhandled_exception() const noexcept {}
    };
    std::coroutine_handle<> handle;
};

/// The stand-in stays suspended here until the task destroys it.
struct queue_the_task : std::suspend_always {
    promise_base* task;
    wait_note* note;

    void await_suspend(std::coroutine_handle<> /*stand_in*/) const noexcept {
        note->over.store(true, std::memory_order_relaxed);
        schedule(*task);
    }
};

stand_in_coroutine stand_in_for(promise_base& task, wait_note& note) { co_await queue_the_task{{}, &task, &note}; }

} // namespace

std::coroutine_handle<> task_proxy::begin(promise_base& task) {
    stand_in_ = stand_in_for(task, note_).handle;
    task_ = &task;
    task.doing.wait_for(note_);
    return stand_in_;
}

void task_proxy::end() noexcept {
    if (task_ == nullptr) return;
    std::exchange(task_, nullptr)->doing.end_wait();
    stand_in_.destroy();
}

} // namespace millrace::detail
