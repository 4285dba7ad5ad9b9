#pragma once

#include "text/messages.hpp"
#include "text/text_buffer.hpp"

#include <exception>

namespace millrace::detail {

/// The ceiling on max_record_bytes, which keeps positions within 32 bits.
inline constexpr std::size_t largest_record_bytes = std::size_t{1} << 30U;

/// Whether the input ends after a piece of text, and the cause if it ends too soon.
struct text_end {
    bool last = false;
    std::string undecodable;    ///< The decoder refused what follows.
    std::exception_ptr failure; ///< A read failed.
};

/// A piece of decoded text, cut anywhere.
struct chunk : text_end {
    text_buffer text;
};

/// Where a text starts in its input.
struct text_origin {
    place at;
    char byte_before = '\n';
    /// What else a splitter needs to go on from the end of one of its blocks. Zero anywhere else.
    std::uint64_t splitter_state = 0;
};

} // namespace millrace::detail
