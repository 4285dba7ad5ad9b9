#pragma once

#include "formats/csv/scan/grammar.hpp"
#include "simd/instruction_set.hpp"

#include <cstddef>
#include <cstdint>

namespace millrace::detail {

enum class scan_state : std::uint8_t {
    record_start,
    field_start,
    unquoted,
    quoted,
    after_quote, ///< After a quote inside a quoted field: it closed the field, unless another follows.
    escaped_unquoted,
    escaped_quoted,
    indent, ///< After the blanks at the start of a line, where blanks separate fields.
    comment,
};

/// What a text was seen to hold. Later stages skip the work for whatever it lacks. The first four flags are noted only
/// for a simple grammar.
namespace seen {
inline constexpr unsigned quotes = 1;    ///< A quoted field.
inline constexpr unsigned doubled = 2;   ///< "" inside a quoted field.
inline constexpr unsigned irregular = 4; ///< Anything before an opening or after a closing quote.
inline constexpr unsigned stray = 8;     ///< A quote inside an unquoted field.
inline constexpr unsigned non_ascii = 16;
inline constexpr unsigned end_mark = 32; ///< An escaped point, with which PostgreSQL may end its data.
} // namespace seen

/// A scan can stop at any byte, and continue from this state.
struct scan_progress {
    scan_state state = scan_state::record_start;
    std::uint32_t record_ends = 0; ///< CRs and LFs outside quotes. A CRLF ends a record and then an empty one.
    std::uint32_t lines = 0;       ///< Line ends as an editor counts them.
    unsigned seen = 0;
    std::uint8_t comment_bytes = 0; ///< How much of the comment mark this line has begun with.
    /// The bytes since the last delimiter or escaped byte, as far as a long delimiter could start among them.
    std::uint8_t free_bytes = 0;

    bool operator==(const scan_progress&) const = default;
};

/// Writes the position of every separator outside quotes in text[from, to), and returns the end of the entries written.
/// text[from - 1] must be the preceding byte of the input. Field boundaries are the same in every quoting mode but
/// `none`; the modes differ in what they later refuse. The position of a long delimiter, or of a run of blanks, is that
/// of its last byte.
using scan_function = std::uint32_t*(const csv_grammar& grammar, const char* text, std::uint32_t from, std::uint32_t to,
                                     scan_progress& progress, std::uint32_t* ends);

/// The scalar reference, which takes one byte at a time.
scan_function scan_scalar;

/// Returns the vector kernel for this grammar and processor. The kernel does not handle comments.
scan_function& active_scan_kernel(const csv_grammar& grammar) noexcept;

/// Scans with the active vector kernel, and switches to the scalar reference around comments.
scan_function scan;

/// Guesses where a record starts in a chunk whose start state is unknown. The guess is always just after a line end.
/// With `weigh_quotes`, the function looks for a quote that shows whether that line end is inside a field. Returns zero
/// if there is no line end. It never reads past the chunk.
std::size_t guess_record_start(const csv_grammar& grammar, std::string_view chunk, bool weigh_quotes) noexcept;

} // namespace millrace::detail
