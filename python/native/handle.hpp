#pragma once

#include "mailbox.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>

#include <unistd.h>

namespace native {

/// A thread waits at most this long before it gives Python a turn, in which Ctrl-C is seen.
inline constexpr std::chrono::milliseconds longest_wait{40};

/// Holds what a reader's hooks leave for the thread that waits for the reader.
class doorbell {
public:
    using report = std::pair<std::uint64_t, std::uint64_t>;

    void ring() noexcept;
    void add_progress(report done_and_total) noexcept;

    /// Waits, for at most longest_wait, until the bell has rung since the last wait. Returns whether the bell has rung.
    bool wait() noexcept;
    /// From now on, each ring also posts a letter to `other`.
    void forward_to(address other) noexcept;
    std::vector<report> take_progress() noexcept;

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<bool> rung_{false}; ///< Written only under the lock.
    address forward_;
    std::vector<report> progress_;
};

/// Holds a reader, and what its inputs and hooks refer to. A handle is made and closed under the GIL.
struct handle {
    handle() = default;
    handle(const handle&) = delete;
    ~handle() { close(); }
    void close() noexcept;

    millrace_reader* reader = nullptr;
    /// A table has no bell. In a forked child the bell's lock may be held for good, so the bell is neither used nor
    /// destroyed there.
    doorbell* bell = nullptr;
    pid_t process = getpid();
    std::list<Py_buffer> memory;
    std::list<address> served;
};

/// This converter for "O&" fills a handle* with a handle that has not been closed.
int to_handle(PyObject* capsule, void* found);

/// Returns a capsule that owns `reader`. A null `reader` raises MemoryError.
PyObject* wrap(millrace_reader* reader);

/// Returns the fields of a failure or a reject, as _errors.py takes them. `raw` is borrowed.
PyObject* fault_fields(const millrace_error& fault, PyObject* raw);

/// Raises the exception for `status`, which _errors.py chooses.
PyObject* raise_error(const millrace_reader* reader, int status);

} // namespace native
