#include "diagnostics/stall_watch.hpp"

#include "diagnostics/dump.hpp"
#include "jobs/error_sink.hpp"
#include "scheduler/platform.hpp"
#include "scheduler/scheduler.hpp"

#include <algorithm>

namespace millrace::detail {

void stall_watch::replace(std::chrono::duration<double> limit, handler on_stall) {
    if (on_stall && !(limit.count() > 0)) throw usage_error{"on_stall needs a limit above zero"};
    std::shared_ptr<const handler> next = on_stall ? std::make_shared<const handler>(std::move(on_stall)) : nullptr;
    std::unique_lock lock{mutex_};
    if (next) {
        if (!thread_.joinable()) {
            thread_ = std::thread{&stall_watch::watch, this, std::vector<sample>(owner_.worker_count())};
            name_thread(thread_.native_handle(), "millrace-stall");
        }
        constexpr decltype(limit) longest = std::chrono::years{1}; // So that no deadline can overflow.
        limit_ = std::chrono::ceil<clock::duration>(std::min(limit, longest));
    }
    handler_.swap(next);
    replaced_ = true;
    changed_.notify_all();
    // The caller may now free what the old handler uses.
    const std::uint64_t looks_before = looks_begun_;
    if (std::this_thread::get_id() != watcher_) changed_.wait(lock, [&] { return looks_ended_ >= looks_before; });
}

void stall_watch::stop() noexcept {
    {
        const std::lock_guard guard{mutex_};
        stopping_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) thread_.join();
}

void stall_watch::watch(std::vector<sample> samples) noexcept {
    std::unique_lock lock{mutex_};
    watcher_ = std::this_thread::get_id();
    while (!stopping_) {
        std::shared_ptr<const handler> on_stall = handler_;
        if (!on_stall) {
            changed_.wait(lock);
            continue;
        }
        const clock::duration limit = limit_;
        replaced_ = false;
        ++looks_begun_;
        lock.unlock();
        std::exception_ptr failure = look(samples, limit, *on_stall);
        on_stall = nullptr; // This may be the last owner, and the handler's destructor is the user's code.
        lock.lock();
        ++looks_ended_;
        changed_.notify_all();
        if (failure) { // Only now, since the handler of errors may be busy waiting in replace().
            lock.unlock();
            owner_.errors()->report(std::exchange(failure, nullptr));
            lock.lock();
        }
        // A stall is found at most a quarter of the limit after it has passed the limit.
        changed_.wait_for(lock, std::max<clock::duration>(limit / 8, std::chrono::microseconds{100}),
                          [&] { return stopping_ || replaced_; });
    }
}

std::exception_ptr stall_watch::look(std::vector<sample>& samples, clock::duration limit,
                                     const handler& on_stall) noexcept {
    for (std::size_t index = 0; index != samples.size(); ++index) {
        const worker& each = owner_.worker_at(index);
        sample& last = samples[index];
        const clock::time_point before = clock::now();
        const std::uint64_t turn = each.turns.value();
        const std::uint64_t job = each.running_job_id.value();
        if (turn != last.turn || job != last.job) last = {turn, job, clock::now(), false};
        if (job == 0 || before - last.since < limit || std::exchange(last.reported, true)) continue;
        try {
            for (const task_report& report : dump_jobs(owner_, job)) on_stall(report);
        } catch (...) {
            return std::current_exception();
        }
    }
    return nullptr;
}

} // namespace millrace::detail
