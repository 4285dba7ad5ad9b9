#pragma once

#include <millrace/export.hpp>
#include <millrace/runtime/detail/timer_entry.hpp>

#include <cstddef>
#include <cstdint>

namespace millrace::detail {

class io_backend;
class scheduler;
class simulator;

/// All that the executor knows of I/O and of time. Completions reach it through schedule().
class MILLRACE_API driver {
public:
    enum class urgency : std::uint8_t {
        glance, ///< Take what has completed for this worker, if that is cheap.
        flush,  ///< Also start what this worker has held back.
        idle,   ///< Do both for every worker: the caller has nothing else to do.
    };

    driver() = default;
    driver(const driver&) = delete;
    driver& operator=(const driver&) = delete;
    virtual ~driver() = default;

    /// Returns null for a driver that only parks and wakes.
    virtual io_backend* backend() noexcept { return nullptr; }

    /// Never blocks.
    virtual void poll(std::size_t worker, urgency level) noexcept = 0;

    /// Blocks until there is a completion, a wake-up or an alarm. It may return for no reason.
    virtual void park() noexcept = 0;

    /// Ends one park(), now or in the future. Wake-ups add up; none is lost.
    virtual void wake() noexcept = 0;

    /// Ends one park(), now or in the future, once the clock has reached `deadline`. It replaces an alarm that has
    /// not rung. Calls never overlap. While a worker is parked with no alarm set, the executor has no timer.
    virtual void set_alarm(instant deadline) noexcept = 0;

    /// Where a simulation keeps its time, which the executor then reads in place of the steady clock. It is asked
    /// for once. The simulation moves the time forward in poll() or park().
    [[nodiscard]] virtual const instant* virtual_time() const noexcept { return nullptr; }

    /// Null unless this is a simulation, which also chooses what runs next.
    virtual simulator* simulated() noexcept { return nullptr; }
};

MILLRACE_API driver& driver_of(scheduler& owner) noexcept;

/// Whether the calling worker may hold a submission back for a batch, because the worker has more to run. Any idle
/// worker is then on its way (W1), and flushes the submission if the calling worker stays busy. Ask after making the
/// submission visible to an idle poll.
MILLRACE_API bool may_batch_submissions(scheduler& owner) noexcept;

} // namespace millrace::detail
