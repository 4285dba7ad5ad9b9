#pragma once

#include <millrace/runtime/task.hpp>

#include <cstdint>

namespace millrace {

/// A file descriptor; on Windows, a SOCKET.
#ifdef _WIN32
using native_descriptor = std::uintptr_t;
#else
using native_descriptor = int;
#endif

/// Waits until a read or a write on another library's descriptor would not block, which includes its
/// end and a failure. It reads nothing, and leaves the descriptor as it was. Any number of tasks may wait.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the descriptor must stay open until the wait has ended.
/// Cancel:   takes nothing.
/// Throws:   io_error, cancelled.
MILLRACE_API task<void> wait_readable(native_descriptor descriptor);
MILLRACE_API task<void> wait_writable(native_descriptor descriptor);

} // namespace millrace
