#pragma once

// The expensive half of a fence, whose cheap half is store_unfenced(): membarrier(2) on Linux.

namespace millrace::detail {

/// Whether fence_all_threads() is known to work.
bool can_fence_all_threads() noexcept;

/// Finds out whether fence_all_threads() works. In a process with several threads the first call takes milliseconds.
void prepare_to_fence_all_threads() noexcept;

/// Prepares as above, but only if that costs nothing now.
void prepare_to_fence_all_threads_if_quick() noexcept;

/// Acts as a full fence at some point in every thread of the process. False if the system refuses.
[[nodiscard]] bool fence_all_threads() noexcept;

} // namespace millrace::detail
