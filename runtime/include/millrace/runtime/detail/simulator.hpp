#pragma once

#include <millrace/export.hpp>

#include <chrono>
#include <cstddef>

namespace millrace::detail {

/// What the driver of a simulation decides for its executor, which then has one worker and no thread.
///
/// Z1: nothing but the seed and the program decides the order of events: no address, no real clock, no other thread.
class MILLRACE_API simulator {
public:
    simulator(const simulator&) = delete;
    simulator& operator=(const simulator&) = delete;

    /// The next number from the seed, below `bound`.
    virtual std::size_t random_below(std::size_t bound) noexcept = 0;

    [[nodiscard]] virtual std::chrono::steady_clock::time_point time() const noexcept = 0;

    /// Called when nothing can run. Moves the time to the alarm or to the next event. False if there is neither.
    virtual bool advance() noexcept = 0;

protected:
    /// While it lives, it is also the simulator of whatever the thread that made it does outside tasks.
    simulator() noexcept;
    ~simulator();

private:
    simulator* older_;
};

/// Returns the simulator of the calling task's executor or, outside a task, the newest simulator that this thread has
/// made. Null if there is none.
MILLRACE_API simulator* current_simulator() noexcept;

} // namespace millrace::detail
