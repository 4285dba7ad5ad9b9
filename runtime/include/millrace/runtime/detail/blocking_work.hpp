#pragma once

#include <millrace/export.hpp>
#include <millrace/runtime/detail/linked_list.hpp>

namespace millrace::detail {

class scheduler;

/// A call to make on the executor's blocking pool. The caller owns it until `run` is called.
struct blocking_work : list_links<blocking_work> {
    void (*run)(blocking_work&) noexcept;
    bool queued;
};

/// On a caller-driven executor, which has no threads, this runs the work at once.
MILLRACE_API void submit_blocking(scheduler& owner, blocking_work& work);

/// Takes back work that no thread has started. Returns false if a thread has started it.
MILLRACE_API bool withdraw_blocking(scheduler& owner, blocking_work& work) noexcept;

} // namespace millrace::detail
