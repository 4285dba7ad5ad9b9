#pragma once

#include "formats/csv/scan/indexed_text.hpp"

#include <array>

namespace millrace::detail {

/// The fields of a text in any grammar, in the one form that the column kernels and the public records read. The copy
/// has the same entries as the original, and one byte between two fields. A field is either bare, or any text at all
/// between two double quotes. An empty field is null.
///
///     1||'it''s'||a\tb||\N        1,"it's","a<tab>b",
struct plain_copy {
    plain_copy() = default;
    /// `null_words` are matched during the copy, because an unquoted field may gain quotes, and would then no longer be
    /// null.
    plain_copy(const indexed_text& text, const csv_grammar& grammar, std::span<const std::string> null_words);

    indexed_text cells;
    bool has_faults = false; ///< Some field has a misplaced quote, or a sequence that may not be UTF-8.
};

/// What the kernel and its reference work on.
struct copy_job {
    const csv_grammar& grammar;
    std::span<const std::string> null_words;
    std::uint64_t null_word_sizes; ///< Bit n is set if a null word has n bytes. Bit 63 covers longer words too.
    const char* text;
    const std::uint32_t* ends;
    std::size_t count;
    char* out;
    std::uint32_t* out_ends;
    bool wrote_quotes = false;
};

/// Copies the common kinds of field from entry `from` on, and returns the first entry that is left to the scalar
/// reference.
using copy_kernel = std::size_t(copy_job& job, std::size_t from);
copy_kernel& active_copy_kernel() noexcept;

} // namespace millrace::detail
