#pragma once

#include "formats/csv/scan/indexed_text.hpp"

#include <array>

namespace millrace::detail {

/// The fields of a text in any grammar, in the one form that the column kernels and the public records
/// read. It has the same entries, and one byte between two fields. A field is either bare, or any text
/// at all between two double quotes. An empty one is null.
///
///     1||'it''s'||a\tb||\N        1,"it's","a<tab>b",
struct plain_copy {
    plain_copy() = default;
    /// `null_words` are matched here for the fields that get quotes although they had none.
    plain_copy(const indexed_text& text, const csv_grammar& grammar, std::span<const std::string> null_words);

    indexed_text cells;
    bool has_faults = false; ///< Some field has a misplaced quote, or a sequence that may not be UTF-8.
};

/// What the kernel and its reference work on.
struct copy_job {
    const csv_grammar& grammar;
    std::span<const std::string> null_words;
    std::uint64_t null_word_sizes; ///< Bit n: one has n bytes. Bit 63 is for longer ones too.
    const char* text;
    const std::uint32_t* ends;
    std::size_t count;
    char* out;
    std::uint32_t* out_ends;
    bool wrote_quotes = false;
};

/// Copies the common fields from entry `from` on, and gives the first that it leaves to the reference.
using copy_kernel = std::size_t(copy_job& job, std::size_t from);
copy_kernel& active_copy_kernel() noexcept;

} // namespace millrace::detail
