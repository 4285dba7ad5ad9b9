#pragma once

#include <millrace/export.hpp>

#include <memory>
#include <vector>

namespace millrace::detail {

struct local_binding {
    const void* key; ///< The task_local.
    std::shared_ptr<void> value;
};

/// The value of each task_local that has one. It never changes: with() makes a copy that differs in one binding,
/// so a value that has been replaced is not kept alive.
struct local_values : std::enable_shared_from_this<local_values> {
    std::vector<local_binding> bindings;
};

/// Returns the task-local values of the task or the blocking call that this thread is running, or null.
MILLRACE_API const local_values* running_local_values() noexcept;
MILLRACE_API void* find_local_value(const void* key) noexcept;

/// Makes `values` the task-local values of the calling thread, and returns the previous values.
MILLRACE_API const local_values* exchange_local_values(const local_values* values) noexcept;

} // namespace millrace::detail
