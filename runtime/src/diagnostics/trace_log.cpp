#include "diagnostics/trace_log.hpp"

#include "jobs/job_runner.hpp"
#include "scheduler/worker.hpp"

#include <millrace/runtime/detail/external_wait.hpp>
#include <millrace/runtime/detail/tracing.hpp>
#include <millrace/runtime/timer.hpp>

#include <algorithm>

namespace millrace::detail {

std::int64_t trace_event::now_ns() noexcept { return now().time_since_epoch() / std::chrono::nanoseconds{1}; }

trace_log::trace_log(std::size_t memory_bytes, bool is_simulated)
    : used_(std::max<std::size_t>(memory_bytes / block_bytes, 2)),
      bytes_{std::make_unique_for_overwrite<char[]>(used_.size() * block_bytes)}, is_simulated_{is_simulated} {}

void trace_log::add(trace_event event, std::string_view text) noexcept {
    if (is_simulated_) last_ns_ = event.at_ns = std::max(event.at_ns, last_ns_ + 1);
    text = text.substr(0, most_text_bytes);
    event.text_bytes = static_cast<std::uint32_t>(text.size());
    if (used_[newest_] + sizeof event + text.size() > block_bytes) {
        newest_ = (newest_ + 1) % used_.size();
        has_dropped_ = std::exchange(used_[newest_], 0) != 0;
    }
    char* const at = start_of(newest_) + used_[newest_];
    std::memcpy(at, &event, sizeof event);
    std::ranges::copy(text, at + sizeof event);
    used_[newest_] += sizeof event + text.size();
}

void trace_tap::add(trace_kind kind) noexcept { add(trace_event{kind}); }

void trace_tap::add(const trace_event& event, std::string_view text) noexcept {
    const std::lock_guard guard{mutex_};
    if (log_ != nullptr) log_->add(event, text);
}

bool trace_tap::open(trace_log& log) noexcept {
    const std::lock_guard guard{mutex_};
    if (log_ != nullptr) return false;
    log_ = &log;
    is_open_.store(true, std::memory_order_relaxed);
    return true;
}

void trace_tap::close(const trace_log& log) noexcept {
    const std::lock_guard guard{mutex_};
    if (log_ != &log) return;
    log_ = nullptr;
    is_open_.store(false, std::memory_order_relaxed);
}

void trace_run(trace_tap& tap, const promise_base& task) noexcept {
    const job_origin job = job_runner::origin_of(job_runner::job_of(task));
    tap.add({trace_kind::run_begins, job.id, task.function.function_name(), job.spawned}, job.name);
}

void trace_wait(trace_tap& tap, const external_wait& wait, const wait_note& note, std::int64_t began_ns) noexcept {
    if (note.holder != nullptr) return; // The wait is for another job, which the trace already shows.
    std::string subject;
    try {
        subject = note.subject != nullptr ? note.subject : wait.details();
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the wait is recorded without it
    }
    tap.add({trace_kind::wait_begins, reinterpret_cast<std::uintptr_t>(&note), note.what, {}, began_ns}, subject);
}

void trace_wait_end(trace_tap& tap, const wait_note& note) noexcept {
    tap.add({trace_kind::wait_ends, reinterpret_cast<std::uintptr_t>(&note)});
}

void trace_stage(const char* name, std::size_t bytes) noexcept {
    if (trace_tap* const tap = worker::open_tap()) tap->add({trace_kind::stage_ends, bytes, name});
}

} // namespace millrace::detail
