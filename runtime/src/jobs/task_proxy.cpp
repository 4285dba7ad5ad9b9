#include <millrace/runtime/detail/awaiters.hpp>

namespace millrace::detail {
namespace {

struct stand_in_coroutine {
    struct promise_type : promise_base, pooled {
        promise_type(promise_base& task, wait_note& /*note*/) noexcept {
            home = task.home;
            awaiter = &task;
            function = task.function;
            doing.set(activity::running);
        }
        stand_in_coroutine get_return_object() noexcept { return {stand_in_handle::from_promise(*this)}; }
        [[nodiscard]] std::suspend_always initial_suspend() const noexcept { return {}; }
        [[nodiscard]] std::suspend_always final_suspend() const noexcept { return {}; }
        void return_void() const noexcept {}
        void unhandled_exception() const noexcept {}
    };
    stand_in_handle handle;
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

task_proxy::~task_proxy() {
    end();
    if (stand_in_) stand_in_.destroy();
}

stand_in_handle task_proxy::begin(promise_base& task) {
    stand_in_ = stand_in_for(task, note_).handle;
    task_ = &task;
    task.doing.wait_for(note_);
    return stand_in_;
}

void task_proxy::end() noexcept {
    if (task_ != nullptr) std::exchange(task_, nullptr)->doing.end_wait();
}

} // namespace millrace::detail
