#pragma once

#include <millrace/runtime/detail/linked_list.hpp>

#include <chrono>
#include <cstdint>

namespace millrace::detail {

class timer_wheel;

/// A time on an executor's clock.
using instant = std::chrono::steady_clock::time_point;
inline constexpr instant no_deadline = instant::max();

/// `length` after `start`, rounded up. A negative length counts as zero, and a century or more as never.
inline instant later_by(instant start, std::chrono::duration<double> length) noexcept {
    if (!(length > decltype(length)::zero())) return start;
    if (length >= std::chrono::years{100}) return no_deadline;
    return start + std::chrono::ceil<instant::duration>(length);
}

/// When a wait ends: at a given time, or a given length after the wait begins.
class time_limit {
public:
    explicit time_limit(instant deadline) noexcept : deadline_{deadline} {}
    explicit time_limit(std::chrono::duration<double> length) noexcept : length_{length}, is_length_{true} {}

    [[nodiscard]] instant counted_from(instant start) const noexcept {
        return is_length_ ? later_by(start, length_) : deadline_;
    }

private:
    instant deadline_{};
    std::chrono::duration<double> length_{};
    bool is_length_ = false;
};

/// Something to call at a deadline. It lives in the frame of the waiting task, so a timer allocates nothing.
/// Its members are set when it is started.
struct timer_entry : list_links<timer_entry> {
    /// Runs on a worker, under no lock. It may schedule a task, but never resume one.
    void (*on_expiry)(timer_entry&) noexcept;
    instant deadline;
    timer_wheel* wheel;
    std::uint16_t slot; ///< Guarded by the wheel's lock.
};

} // namespace millrace::detail
