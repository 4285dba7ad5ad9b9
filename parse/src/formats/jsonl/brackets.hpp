#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace millrace::detail {

/// What the brackets of a piece of JSON do to the depth, counted from its start.
struct bracket_walk {
    static constexpr std::int64_t none_closed = INT64_MAX / 2;

    std::int64_t depth = 0;
    std::int64_t lowest = none_closed; ///< The least depth that a closing bracket left.
    std::size_t lowest_end = 0;        ///< Just past the last bracket that left it.

    void take(char bracket, std::size_t at) noexcept {
        const bool opens = (bracket & 2) != 0; // [ and { have this bit; ] and } do not.
        depth += opens ? 1 : -1;
        if (opens || depth > lowest) return;
        lowest = depth;
        lowest_end = at + 1;
    }
};

/// A piece may start inside a string, and nothing in it says so. But each bracket counts in just one of the
/// two cases, so one pass serves both, and the stitcher picks.
struct bracket_scan {
    std::array<bracket_walk, 2> walks; ///< By whether the piece starts inside a string.
    bool odd_quotes = false;
    bool ends_in_escape = false;
};

/// The first byte of `text` is not escaped.
bracket_scan scan_brackets(std::string_view text);

} // namespace millrace::detail
