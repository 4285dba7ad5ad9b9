#pragma once

#include "text/encoding.hpp"

#include <millrace/io/detail/input.hpp>

namespace millrace::detail {

/// Walks the stored bytes of an input by lines, without decoding them. Every encoding that can be
/// cut writes CR and LF as one unit with that value, so lines tie stored offsets to the decoded text.
struct stored_lines {
    input& bytes;
    const encoding& text_encoding;
    std::uint64_t offset = 0;
    std::uint64_t line = 1;
    char before = '\n';

    /// Goes on to `end`, or to the first unit of `last_line` if that comes sooner.
    task<void> advance(std::uint64_t end, std::uint64_t last_line);
};

} // namespace millrace::detail
