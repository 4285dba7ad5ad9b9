#pragma once

#include "formats/chunk.hpp"
#include "formats/csv/scan/block.hpp"

#include <atomic>

namespace millrace::detail {

struct scanned_chunk : text_end {
    indexed_text text;
    std::size_t head_bytes = 0; ///< After scan_from_guess(), the bytes before the guessed record start.
};

/// Turns chunks into blocks. Chunks are scanned in parallel from a guessed record start. In order, the few bytes before
/// each guess are then scanned from the true state: if that ends a record, the guess was right. A wrong guess is
/// repaired by scanning the chunk once more.
///
///     carry          chunk
///     3,"ab    |     c"\n 4,d\n 5,e\n 6,"f
///                    head ^guess      next carry
class stitcher {
public:
    stitcher(const text_rules& rules, text_origin origin)
        : rules_{rules}, footer_grammar_{rules.grammar}, carry_{0, 0, origin.byte_before}, at_{origin.at} {
        footer_grammar_.trims = true;
    }

    /// Any thread may call this, for chunks in any order.
    void scan_from_guess(scanned_chunk& piece) const;

    /// Must be called for one chunk at a time, in order, until ended().
    block stitch(scanned_chunk piece);

    [[nodiscard]] bool ended() const noexcept { return ended_; }
    [[nodiscard]] std::size_t repairs() const noexcept { return repairs_; }

private:
    /// Where the carry would first pass max_record_bytes.
    struct overflow {
        std::size_t whole_fields;
        std::optional<std::size_t> long_record_at; ///< In the carry. Unset if only the footer as a whole is too long.
    };

    indexed_text join(scanned_chunk& piece);
    void drop_dos_end(indexed_text& text) const;
    void end_last_record(indexed_text& text) const;
    bool cut_at_end_mark(indexed_text& text) const;
    [[nodiscard]] std::size_t whole_fields(const indexed_text& text) const noexcept;
    [[nodiscard]] bool counts_for_footer(std::string_view record) const noexcept;
    [[nodiscard]] std::optional<overflow> find_footer_overflow(const indexed_text& text) const;
    [[nodiscard]] std::exception_ptr fault_in_carry(const scanned_chunk& piece, std::optional<overflow> past_limit);

    const text_rules& rules_;
    csv_grammar footer_grammar_; ///< A row of blanks is no part of the footer, even where they are not trimmed.
    indexed_text carry_;         ///< The unfinished record, after any records that may turn out to be the footer.
    place at_;                   ///< Where the carry starts.
    std::size_t unfinished_bytes_ = 0;
    std::size_t repairs_ = 0;
    std::atomic<bool> weigh_quotes_{false};
    bool ended_ = false;
};

} // namespace millrace::detail
