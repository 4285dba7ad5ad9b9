// What the headers ask of the calling thread's worker.

#include "scheduler/scheduler.hpp"

#include <millrace/runtime/detail/tally.hpp>
#include <millrace/runtime/this_task.hpp>

namespace millrace::detail {
namespace {

void enqueue(promise_base& task, bool wake_others) noexcept {
    if (worker* self = worker::current_of(task.home->owner())) {
        self->push_ready(task, wake_others);
    } else {
        task.home->owner().inject(task);
    }
}

worker* worker_with_pool_for(std::size_t bytes) noexcept {
    return bytes <= frame_pool::largest_bytes ? worker::current() : nullptr;
}

} // namespace

frame_pool::node frame_pool::bottom{nullptr, 2 * batch_length, nullptr};

void* allocate_frame_slowly(std::size_t bytes) {
    if (worker* self = worker_with_pool_for(bytes)) {
        if (frame_pool::node* batch = self->owner().spare_frames().take(bytes)) {
            self->frames.add_batch(batch, bytes);
            return self->frames.take(bytes);
        }
    }
    return ::operator new(frame_pool::rounded(bytes));
}

void free_frame_slowly(void* frame, std::size_t bytes) noexcept {
    if (worker* self = worker_with_pool_for(bytes)) {
        self->owner().spare_frames().put(self->frames.remove_batch(bytes), bytes);
        self->frames.keep(frame, bytes);
    } else {
        ::operator delete(frame);
    }
}

void schedule(promise_base& task) noexcept { enqueue(task, true); }

void reschedule(promise_base& task) noexcept {
    task.home->start_deadlines();
    enqueue(task, false);
}

void start_after_others(promise_base& task) noexcept {
    static_cast<void>(may_continue_inline());
    task.doing.set(activity::unstarted);
    enqueue(task, false);
}

std::coroutine_handle<> transfer_through_loop(promise_base& task) noexcept {
    if (worker* self = worker::current_of(task.home->owner())) {
        self->run_next(task);
    } else {
        task.home->owner().inject(task);
    }
    return std::noop_coroutine();
}

bool may_continue_inline() noexcept {
    worker* const self = worker::current();
    return self != nullptr && self->may_continue_inline();
}

bool has_time_to_spin() noexcept {
    const worker* const self = worker::current();
    return self != nullptr && self->owner().worker_count() > 1 && self->owner().spin_time().count() > 0 &&
           !self->has_queued_work();
}

bool may_batch_submissions(scheduler& owner) noexcept {
    const worker* self = worker::current_of(owner);
    return self != nullptr && self->has_queued_work();
}

std::size_t worker_index() noexcept {
    const worker* const self = worker::current();
    return self != nullptr ? self->index() : 0;
}

std::uint64_t running_job_id() noexcept {
    const worker* const self = worker::current();
    return self != nullptr ? self->running_job_id.value() : 0;
}

scheduler& current_scheduler() {
    const worker* self = worker::current();
    if (self == nullptr) throw usage_error{"this thread is not running a task; name the executor or context to use"};
    return self->owner();
}

void tally(io_tally what, std::uint64_t amount) noexcept {
    if (worker* self = worker::current()) self->io_tallies[static_cast<std::size_t>(what)].add(amount);
}

void throw_awaited_twice() {
    throw usage_error{"this task is empty: it has been awaited or moved already; spawn it to get a job, "
                      "which can be awaited many times"};
}

} // namespace millrace::detail
