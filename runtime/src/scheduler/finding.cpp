// Where a worker looks for its next task, and in which order.

#include "scheduler/scheduler.hpp"

namespace millrace::detail {
namespace {

/// How many peers a worker looks at when it has other work to do. Looking at all of them would make
/// each chunk cost in proportion to the number of cores. Random looks by many workers still find a
/// stranded task within a fraction of one background job.
constexpr std::size_t nearby_peers = 3;

/// A task that a timer wakes would wait behind this many anyway, so the clock is then read only now and then.
constexpr std::size_t long_queue = 16;

constexpr std::chrono::microseconds tiny_work{4};
constexpr std::chrono::microseconds gathering_time{8};

} // namespace

void worker::poll(driver::urgency level) noexcept {
    owner_.io().poll(index_, level);
    if (level == driver::urgency::idle) {
        owner_.time().poll_all();
    } else if (level == driver::urgency::flush || ready_at(priority::normal).size() < long_queue) {
        owner_.time().poll(index_);
    }
}

/// Maps any number to a worker other than this worker. There must be another worker.
worker& worker::peer(std::size_t number) noexcept {
    const std::size_t count = owner_.worker_count();
    return owner_.worker_at((index_ + 1 + number % (count - 1)) % count);
}

// One task from outside joins the back of the line each time, so that neither source starves.
promise_base* worker::take_ready(priority level) noexcept {
    if (promise_base* outsider = owner_.injected(level).pop()) {
        if (ready_at(level).empty()) return outsider;
        push_ready(*outsider, false);
    }
    return ready_at(level).take();
}

promise_base* worker::take_own(priority level) noexcept {
    if (promise_base* task = forks_at(level).pop()) return task;
    return take_ready(level);
}

promise_base* worker::steal_ready(worker& victim, priority level) noexcept {
    work_queue<promise_base>& queue = victim.ready_at(level);
    const std::size_t waiting = queue.size();
    if (waiting == 0) return nullptr;
    std::array<promise_base*, 32> room;
    // A thief that is back at once is taking tiny jobs as fast as they are spawned. One by one, each would
    // cost both workers more in cache misses than it is worth, so it lets a batch gather.
    if (const auto now = spin_clock::now(); now - last_steal_ < tiny_work && waiting < room.size()) {
        while (spin_clock::now() - now < gathering_time) relax();
    }
    const std::span<promise_base*> taken = queue.take_half(room);
    if (taken.empty()) return nullptr;
    if (taken.size() > 1) {
        // Fetched together, their misses overlap.
        for (const promise_base* task : taken) __builtin_prefetch(task, 1);
        for (const promise_base* task : taken) __builtin_prefetch(task->home, 1);
        if (!ready_at(level).push(taken.subspan(1))) [[unlikely]] {
            for (promise_base* task : taken.subspan(1)) owner_.injected(level).push(*task);
        }
        owes_wake_ = true; // For a moment they were in no queue, and a worker may have gone to sleep (W1).
    }
    last_steal_ = spin_clock::now();
    return taken.front();
}

// Thieves start at random, or they would all crowd round the same victim.
promise_base* worker::steal(priority level, std::size_t victims) noexcept {
    victims = std::min(victims, owner_.worker_count() - 1);
    const std::size_t start = random_();
    promise_base* task = nullptr;
    worker* hider = nullptr;
    for (std::size_t step = 0; step != victims && task == nullptr; ++step) {
        worker& victim = peer(start + step);
        task = steal_ready(victim, level);
        if (task == nullptr) task = victim.forks_at(level).steal();
        if (task == nullptr && !victim.forks_at(level).empty()) hider = &victim;
    }
    if (task == nullptr && hider != nullptr) task = hider->forks_at(level).steal_by_force();
    if (task == nullptr) return nullptr;
    steals.add();
    tap->mark(trace_kind::steal);
    return task;
}

[[gnu::noinline]] promise_base* worker::find_overdue() noexcept {
    poll(driver::urgency::flush);
    if (turns.value() >= background_due_) {
        background_due_ = turns.value() + background_turns;
        if (promise_base* task = take_own(priority::background)) return task;
        if (promise_base* task = steal(priority::background, nearby_peers)) return task;
    }
    return take_ready(priority::normal);
}

promise_base* worker::find_nearby() noexcept {
    poll(driver::urgency::flush);
    const std::size_t start = random_();
    for (std::size_t step = 0; step != nearby_peers; ++step) {
        const std::size_t other = peer(start + step).index();
        owner_.io().poll(other, driver::urgency::flush);
        owner_.time().poll(other);
    }
    if (promise_base* task = take_ready(priority::normal)) return task;
    if (promise_base* task = steal(priority::normal, nearby_peers)) return task;
    if (promise_base* task = take_own(priority::background)) return task;
    return steal(priority::background, nearby_peers);
}

[[gnu::noinline]] promise_base* worker::find_anywhere() noexcept {
    shared_in_a_row_ = 0;
    poll(driver::urgency::glance);
    if (promise_base* task = take_ready(priority::normal)) return task;
    const std::size_t peers = owner_.worker_count() - 1;
    if (peers > nearby_peers) {
        if (promise_base* task = find_nearby()) return task;
    }
    poll(driver::urgency::idle);
    for (const priority level : {priority::normal, priority::background}) {
        if (promise_base* task = take_own(level)) return task;
        if (promise_base* task = steal(level, peers)) return task;
    }
    return nullptr;
}

promise_base* worker::find() noexcept {
    if ((turns.value() + 1) % fairness_turns == 0) [[unlikely]] {
        if (promise_base* task = find_overdue()) return task;
    }
    if (promise_base* task = forks_at(priority::normal).pop()) return task;
    return find_anywhere();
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

} // namespace millrace::detail
