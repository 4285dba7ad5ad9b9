// Finds a loop that catches cancelled and waits again, which would otherwise spin unseen for ever.

#include "jobs/error_sink.hpp"
#include "jobs/job_runner.hpp"
#include "scheduler/scheduler.hpp"

#include <millrace/runtime/detail/join_point.hpp>

namespace millrace::detail {
namespace {

/// A clean-up may well try a few waits after a cancel, but not this many.
constexpr std::uint16_t most_refusals = 1000;

/// The loop is looked for only this far above the wait, so that unwinding a deep chain takes linear time.
constexpr unsigned farthest_loop = 32;

/// Only the last child of a join leads up to the parent, so that the parent's await counts once.
promise_base* counted_awaiter(const promise_base& task) noexcept {
    if (task.join == nullptr) return task.awaiter;
    return task.awaiter == nullptr ? task.join->parent : nullptr;
}

void report_ignored_cancel(const promise_base& loop) noexcept {
    const auto& job = static_cast<const job_state&>(loop.home->job());
    try {
        throw usage_error{std::string{loop.place.file_name()} + ':' + std::to_string(loop.place.line()) +
                          ": a cancelled task keeps waiting here, and each wait throws cancelled at once; a loop that "
                          "catches std::exception must let millrace::cancelled pass"};
    } catch (...) {
        job.owner->errors()->report(std::current_exception(), job_runner::origin_of(job));
    }
}

} // namespace

// The coroutines below the loop are made anew for each wait, so the loop's own coroutine is the first to reach the
// limit.
void note_refused_wait(promise_base& task) noexcept {
    promise_base* at = &task;
    for (unsigned steps = 0; at != nullptr && steps != farthest_loop; ++steps, at = counted_awaiter(*at)) {
        if (at->refusals == most_refusals || !at->home->stops_all_of(*at)) return;
        if (++at->refusals == most_refusals) {
            report_ignored_cancel(*at);
            return;
        }
    }
}

} // namespace millrace::detail
