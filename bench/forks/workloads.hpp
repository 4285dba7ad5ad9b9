#pragma once

#include <bit>

// What every library's version of fib, skynet and nqueens shares.

namespace bench {

inline constexpr int fib_number = 34;

inline constexpr unsigned queens = 13;

/// The squares of the next row that are attacked: down, and along both diagonals.
struct board {
    unsigned columns = 0, left = 0, right = 0;

    [[nodiscard]] bool full() const { return std::popcount(columns) == queens; }
    [[nodiscard]] unsigned free() const { return ~(columns | left | right) & ((1U << queens) - 1); }
    [[nodiscard]] board with_first_of(unsigned squares) const {
        const unsigned square = squares & (0 - squares);
        return {columns | square, (left | square) << 1U, (right | square) >> 1U};
    }
};

} // namespace bench
