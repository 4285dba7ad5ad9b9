#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace millrace::detail {

inline constexpr int largest_power = 64;

/// Indexed by largest_power plus the exponent. Exact from 10^0 to 10^22, and otherwise within an ulp or two.
inline constexpr auto powers_of_ten = [] {
    std::array<double, 2 * largest_power + 1> powers{};
    long double power = 1;
    for (int exponent = 0; exponent <= largest_power; ++exponent, power *= 10) {
        powers[largest_power - exponent] = static_cast<double>(1 / power);
        powers[largest_power + exponent] = static_cast<double>(power);
    }
    return powers;
}();

/// Whether a double that may be off by a few ulps still rounds to the right float. A double has 29 more bits, so it
/// rounds correctly unless those bits are near a half or the float is not normal.
constexpr bool narrows_safely(double estimate) noexcept {
    constexpr std::uint64_t half = 1U << 28U;
    const std::uint64_t magnitude = std::bit_cast<std::uint64_t>(estimate) << 1U >> 1U;
    const bool is_normal = (magnitude >> 52U) - (1023 - 126) < 253;
    const bool is_clear = ((magnitude - (half - 64)) & (2 * half - 1)) > 128;
    return (is_normal && is_clear) || magnitude == 0;
}

} // namespace millrace::detail
