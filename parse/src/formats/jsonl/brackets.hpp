#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace millrace::detail {

/// Records how the brackets in a piece of JSON change the depth, which is counted from the start of the piece.
struct bracket_walk {
    static constexpr std::int64_t none_closed = INT64_MAX / 2;

    std::int64_t depth = 0;
    std::int64_t lowest = none_closed; ///< The least depth that a closing bracket left.
    std::size_t lowest_end = 0;        ///< The offset just past the last bracket that left that depth.

    void take(char bracket, std::size_t at) noexcept {
        const bool opens = (bracket & 2) != 0; // [ and { have this bit; ] and } do not.
        depth += opens ? 1 : -1;
        if (opens || depth > lowest) return;
        lowest = depth;
        lowest_end = at + 1;
    }
};

/// A piece may start inside a string, and its own bytes cannot show that. But each bracket counts in just one of the
/// two cases, so one pass computes both walks, and the stitcher picks the right walk.
struct bracket_scan {
    std::array<bracket_walk, 2> walks; ///< The index is 1 if the piece starts inside a string.
    bool odd_quotes = false;
    bool ends_in_escape = false;
};

/// The first byte of `text` must not be escaped.
bracket_scan scan_brackets(std::string_view text);

} // namespace millrace::detail
