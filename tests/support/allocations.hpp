#pragma once

#include <cstddef>

namespace test {

/// Counts the calls of operator new on all threads while it lives, and can make them fail.
class allocations {
public:
    enum failing : bool { once, from_then_on };

    explicit allocations(std::size_t fails_at = static_cast<std::size_t>(-1), failing how = once) noexcept;
    allocations(const allocations&) = delete;
    allocations& operator=(const allocations&) = delete;
    ~allocations();

    [[nodiscard]] std::size_t count() const noexcept;

    /// What has been allocated and not freed since the program began.
    static std::ptrdiff_t live() noexcept;
};

} // namespace test
