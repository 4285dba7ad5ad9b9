#include "worker.hpp"

#include "scheduler.hpp"

#include <millrace/error.hpp>
#include <millrace/runtime/detail/join.hpp>
#include <millrace/runtime/this_task.hpp>

#include <chrono>
#include <ranges>
#include <utility>

namespace millrace::detail {
namespace {

// Only ordinary functions in this file read it. A coroutine could keep its address across a
// suspension and then use it on another thread.
[[gnu::tls_model("initial-exec")]] thread_local worker* this_worker = nullptr;

// Every so many jobs, a worker looks past the queue that keeps it busy.
constexpr unsigned fairness_ticks = 64;
constexpr unsigned background_ticks = 256;

worker* worker_for(const promise_base& task) noexcept { return worker::current_of(task.home->owner()); }

} // namespace

worker::binding::binding(worker& bound) noexcept : before_{std::exchange(this_worker, &bound)} {}
worker::binding::~binding() { this_worker = before_; }
worker* worker::current() noexcept { return this_worker; }

worker* worker::current_of(const scheduler& owner) noexcept {
    worker* self = this_worker;
    return self != nullptr && &self->owner() == &owner ? self : nullptr;
}

bool worker::has_queued_work() const noexcept {
    for (const queues& level : queues_) {
        if (!level.forks.empty() || !level.ready.empty()) return true;
    }
    return false;
}

inline void worker::push_forks(std::span<promise_base* const> tasks, priority level) noexcept {
    if (!at(level).forks.push(tasks)) [[unlikely]] {
        for (promise_base* task : tasks) owner_.injected(level).push(*task);
    }
    owner_.idle().after_push();
}

inline bool worker::take_fork(const promise_base& task) noexcept {
    if ((ticks_ + 1) % fairness_ticks == 0 || bounced_ != nullptr) return false;
    promise_base* const newest = at(priority::normal).forks.pop();
    if (newest != &task) [[unlikely]] {
        if (newest != nullptr) push_forks({&newest, 1}, priority::normal);
        return false;
    }
    ++ticks_;
    jobs_run.add();
    return true;
}

void worker::push_ready(promise_base& task, bool wake_others) noexcept {
    if (!at(task.home->level()).ready.push(&task)) [[unlikely]]
        owner_.injected(task.home->level()).push(task);
    if (wake_others && !between_jobs_) {
        owner_.idle().after_push();
    } else {
        owes_wake_ = true;
    }
}

inline std::coroutine_handle<> worker::transfer(promise_base& task) noexcept {
    if (++transfers_ < most_transfers) [[likely]]
        return task.self;
    if (bounced_ == nullptr) {
        bounced_ = &task;
    } else {
        push_ready(task, true);
    }
    return std::noop_coroutine();
}

void worker::poll(driver::urgency level) noexcept { owner_.io().poll(index_, level); }

// One task from outside joins the back of the line each time, so that neither source starves.
promise_base* worker::take_ready(priority level) noexcept {
    if (promise_base* outsider = owner_.injected(level).pop()) {
        if (at(level).ready.empty()) return outsider;
        push_ready(*outsider, false);
    }
    return at(level).ready.steal();
}

promise_base* worker::take_or_steal(priority level) noexcept {
    if (promise_base* task = at(level).forks.pop()) return task;
    if (promise_base* task = take_ready(level)) return task;
    const std::size_t count = owner_.worker_count();
    for (std::size_t step = 1; step < count; ++step) {
        queues& victim = owner_.worker_at((index_ + step) % count).at(level);
        promise_base* task = victim.ready.steal();
        if (task == nullptr) task = victim.forks.steal();
        if (task != nullptr) {
            steals.add();
            return task;
        }
    }
    return nullptr;
}

[[gnu::noinline]] promise_base* worker::find_overdue() noexcept {
    poll(driver::urgency::flush);
    return ticks_ % background_ticks == 0 ? take_or_steal(priority::background) : take_ready(priority::normal);
}

[[gnu::noinline]] promise_base* worker::find_anywhere() noexcept {
    poll(driver::urgency::glance);
    if (promise_base* task = take_ready(priority::normal)) return task;
    poll(driver::urgency::idle);
    if (promise_base* task = take_or_steal(priority::normal)) return task;
    promise_base* task = take_or_steal(priority::background);
    // Background work has had its turn: the next normal job must not wait for a second one.
    if (task != nullptr) ticks_ = 0;
    return task;
}

inline promise_base* worker::find() noexcept {
    if (bounced_ != nullptr) return std::exchange(bounced_, nullptr);
    inline_waits_ = 0;
    if (++ticks_ % fairness_ticks == 0) [[unlikely]] {
        if (promise_base* task = find_overdue()) return task;
    }
    if (promise_base* task = at(priority::normal).forks.pop()) return task;
    return find_anywhere();
}

inline void worker::run(promise_base& task) noexcept {
    if (owes_wake_) [[unlikely]] {
        owes_wake_ = false;
        if (owner_.idle().anyone_asleep() && owner_.has_queued_work()) owner_.idle().after_push();
    }
    jobs_run.add();
    transfers_ = 0;
    running_level_ = task.home->level();
    between_jobs_ = false;
    task.self.resume();
    between_jobs_ = true;
}

bool worker::run_one() noexcept {
    promise_base* task = find();
    if (task != nullptr) run(*task);
    return task != nullptr;
}

promise_base* worker::spin(const atomic<bool>& finished) noexcept {
    if (owner_.spin_time().count() <= 0 || !owner_.idle().begin_search()) return nullptr;
    const auto deadline = spin_clock::now() + owner_.spin_time();
    promise_base* task = nullptr;
    while (task == nullptr && !finished.load(std::memory_order_relaxed) && spin_clock::now() < deadline) {
        relax();
        task = find_anywhere();
    }
    owner_.idle().end_search();
    return task;
}

void worker::run_until(const atomic<bool>& finished) noexcept {
    while (!finished.load(std::memory_order_acquire)) {
        promise_base* task = find();
        if (task == nullptr) [[unlikely]] {
            // Pushers skip their wake-up while we search or are being woken: we pass it on (W1).
            owes_wake_ = true;
            task = spin(finished);
        }
        if (task != nullptr) {
            run(*task);
        } else if (owner_.idle().sleep_unless([&] {
                       poll(driver::urgency::idle);
                       return owner_.has_queued_work() || finished.load(std::memory_order_seq_cst);
                   })) {
            parks.add();
        }
    }
}

void* allocate_frame(std::size_t bytes) {
    if (worker* self = this_worker) [[likely]] {
        if (void* frame = self->frames.take(bytes)) [[likely]]
            return frame;
    }
    return ::operator new(frame_pool::rounded(bytes));
}

void free_frame(void* frame, std::size_t bytes) noexcept {
    worker* self = this_worker;
    if (self == nullptr || !self->frames.keep(frame, bytes)) [[unlikely]]
        ::operator delete(frame);
}

void schedule(promise_base& task) noexcept {
    if (worker* self = worker_for(task)) {
        self->push_ready(task, true);
    } else {
        task.home->owner().inject(task);
    }
}

void reschedule(promise_base& task) noexcept {
    if (worker* self = worker_for(task)) {
        self->push_ready(task, false);
    } else {
        task.home->owner().inject(task);
    }
}

// A foreign awaitable may have resumed a task on a thread of its own. This brings it home.
std::coroutine_handle<> transfer(promise_base& task) noexcept {
    if (worker* self = worker_for(task)) [[likely]]
        return self->transfer(task);
    task.home->owner().inject(task);
    return std::noop_coroutine();
}

std::coroutine_handle<> fork(join_point& join, promise_base& parent, std::span<promise_base* const> children) noexcept {
    join.parent = &parent;
    if (children.empty()) return transfer(parent);
    join.children.nest_in(*parent.home);
    join.pending.store(children.size(), std::memory_order_relaxed);
    promise_base* sibling = nullptr;
    for (promise_base* child : std::views::reverse(children)) {
        child->home = &join.children;
        child->join = &join;
        child->awaiter = std::exchange(sibling, child);
    }
    if (worker* self = worker_for(parent)) [[likely]] {
        if (children.size() > 1) self->push_forks(children.subspan(1), join.children.level());
        return self->transfer(*sibling);
    }
    for (promise_base* child : children) schedule(*child);
    return std::noop_coroutine();
}

std::coroutine_handle<> arrive(join_point& join, promise_base& child) noexcept {
    if (child.failure || join.race) [[unlikely]] {
        promise_base* nobody = nullptr;
        if (join.first.compare_exchange_strong(nobody, &child, std::memory_order_relaxed)) join.children.request_stop();
    }
    // A sibling that nobody has stolen runs next and arrives for both, which saves an atomic step.
    if (worker* self = this_worker; child.awaiter != nullptr && self != nullptr && self->take_fork(*child.awaiter)) {
        child.awaiter->arrivals += child.arrivals;
        return self->transfer(*child.awaiter);
    }
    // Release publishes these children's values; acquire, in the last to arrive, collects all the others'.
    const std::size_t count = child.arrivals;
    if (join.pending.load(std::memory_order_acquire) != count &&
        join.pending.fetch_sub(count, std::memory_order_acq_rel) != count) {
        return std::noop_coroutine();
    }
    return transfer(*join.parent);
}

bool may_continue_inline() noexcept { return this_worker != nullptr && this_worker->may_continue_inline(); }

bool may_batch_submissions(scheduler& owner) noexcept {
    const worker* self = worker::current_of(owner);
    return self != nullptr && self->has_queued_work() && !owner.idle().anyone_asleep();
}

std::size_t worker_index() noexcept { return this_worker != nullptr ? this_worker->index() : 0; }

void throw_awaited_twice() {
    throw usage_error{"this task is empty: it has been awaited or moved already; spawn it to get a job, "
                      "which can be awaited many times"};
}

} // namespace millrace::detail
