#pragma once

#include "mailbox.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>

#include <unistd.h>

namespace native {

/// The longest that a thread waits without giving Python a turn, in which Ctrl-C is seen.
inline constexpr std::chrono::milliseconds longest_wait{40};

/// What a reader's hooks leave for the thread that waits for it.
class doorbell {
public:
    using report = std::pair<std::uint64_t, std::uint64_t>;

    void ring() noexcept;
    void add_progress(report done_and_total) noexcept;

    /// Until it has rung since the last wait, for at most longest_wait. Says whether it has.
    bool wait() noexcept;
    /// From now on, each ring is also a letter.
    void forward_to(address other) noexcept;
    std::vector<report> take_progress() noexcept;

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<bool> rung_{false}; ///< Written only under the lock.
    address forward_;
    std::vector<report> progress_;
};

/// A reader, and what its inputs and hooks refer to. It is made and closed under the GIL.
struct handle {
    handle() = default;
    handle(const handle&) = delete;
    ~handle() { close(); }
    void close() noexcept;

    millrace_reader* reader = nullptr;
    /// Null for a table. In a forked child its lock may be held for good, so it is neither used nor destroyed.
    doorbell* bell = nullptr;
    pid_t process = getpid();
    std::list<Py_buffer> memory;
    std::list<address> served;
};

/// For "O&": fills a handle*, which has not been closed.
int to_handle(PyObject* capsule, void* found);

/// A capsule that owns `reader`. Null raises MemoryError.
PyObject* wrap(millrace_reader* reader);

/// The fields of a failure or a reject, as _errors.py takes them. `raw` is borrowed.
PyObject* fault_fields(const millrace_error& fault, PyObject* raw);

/// Raises the exception for `status`, which _errors.py chooses.
PyObject* raise_error(const millrace_reader* reader, int status);

} // namespace native
