#pragma once

#include <millrace/runtime/detail/memory_account.hpp>
#include <millrace/runtime/task.hpp>

namespace millrace::detail {

/// Waits until an account that had no room for `bytes` more may take them. Returns false if the read must give up
/// instead.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the account must outlive the await.
/// Cancel:   takes nothing.
/// Throws:   cancelled.
task<bool> wait_for_memory(memory_account& account, std::size_t bytes);

} // namespace millrace::detail
