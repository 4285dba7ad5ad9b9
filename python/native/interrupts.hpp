#pragma once

// Python tells only its main thread of Ctrl-C. A consumer such as DuckDB asks for batches on threads of its own and
// cannot end before they return, so those threads have to hear of Ctrl-C another way.

#include <chrono>

namespace native {

/// Installs a SIGINT handler in front of the current handler, which the new handler calls in turn.
void watch_interrupts() noexcept;

/// While this object lives, was_interrupted() on this thread tells whether there has been a SIGINT since `since`.
class heeding_interrupts {
public:
    explicit heeding_interrupts(std::chrono::steady_clock::time_point since) noexcept;
    heeding_interrupts(const heeding_interrupts&) = delete;
    ~heeding_interrupts();
};

bool was_interrupted() noexcept;

} // namespace native
