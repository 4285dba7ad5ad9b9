#pragma once

// Python tells only its main thread of Ctrl-C. A consumer such as DuckDB asks for batches on threads of
// its own and cannot end before they return, so those have to hear of it another way.

#include <chrono>

namespace native {

/// Puts a handler in front of SIGINT's present one, which it calls in turn.
void watch_interrupts() noexcept;

/// While one lives, was_interrupted() on this thread tells whether there has been a SIGINT since `since`.
class heeding_interrupts {
public:
    explicit heeding_interrupts(std::chrono::steady_clock::time_point since) noexcept;
    heeding_interrupts(const heeding_interrupts&) = delete;
    ~heeding_interrupts();
};

bool was_interrupted() noexcept;

} // namespace native
