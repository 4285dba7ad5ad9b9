// This file alone is compiled with debug information in every build. So a debugger knows the layout of
// all that `millrace_debugger` leads to, even in a program that has no such information of its own.

#include "diagnostics/debugger.hpp"

#include "jobs/job_group.hpp"
#include "jobs/job_plan.hpp"
#include "scheduler/scheduler.hpp"

namespace millrace::detail {

struct debugger_roots {
    /// This is an array of slots, because a list would need a lock that a forked child could inherit.
    std::array<std::atomic<scheduler*>, 256> schedulers{};
    const wait_note* note = nullptr; ///< Only for its type: an activity hides such a pointer in a number.
};

extern "C" {
[[gnu::used]] constinit debugger_roots millrace_debugger;
}

namespace {

void replace_debugger_slot(scheduler* before, scheduler* after) noexcept {
    for (std::atomic<scheduler*>& slot : millrace_debugger.schedulers) {
        scheduler* expected = before;
        if (slot.compare_exchange_strong(expected, after, std::memory_order_relaxed)) return;
    }
}

} // namespace

debugger_entry::debugger_entry(scheduler& owner) noexcept : owner_{&owner} { replace_debugger_slot(nullptr, owner_); }
debugger_entry::~debugger_entry() { replace_debugger_slot(owner_, nullptr); }

} // namespace millrace::detail
