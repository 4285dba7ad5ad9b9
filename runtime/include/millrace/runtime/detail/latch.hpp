#pragma once

#include <millrace/export.hpp>
#include <millrace/runtime/detail/linked_list.hpp>
#include <millrace/runtime/detail/sync.hpp>

namespace millrace::detail {

/// Something to call when a latch opens, on the thread that opens it and under no lock.
struct latch_listener : list_links<latch_listener> {
    void (*on_open)(latch_listener&) noexcept;
};

/// Opens once, and tells its listeners: tasks, other libraries' coroutines, callbacks, threads and
/// dependent jobs. It never allocates.
class MILLRACE_API latch {
public:
    /// Once true, everything that the opener wrote before is visible.
    [[nodiscard]] bool is_open() const noexcept { return open_.load(std::memory_order_acquire); }
    [[nodiscard]] const atomic<bool>& open_flag() const noexcept { return open_; }

    /// The latch must outlive the call.
    void open() noexcept;

    /// Returns false if the latch is already open. The listener is not called then.
    [[nodiscard]] bool listen(latch_listener& listener) noexcept;
    /// False if it is too late: the listener has been called, or is about to be.
    bool stop_listening(latch_listener& listener) noexcept;

    /// Blocks the calling thread.
    void block_until_open();

private:
    linked_list<latch_listener> listeners_;
    spin_lock lock_;
    atomic<bool> open_{false};
};

} // namespace millrace::detail
