#pragma once

#include "formats/csv/layout/opening.hpp"
#include "formats/csv/layout/sample.hpp"

namespace millrace::detail {

/// Takes samples from the start of a table, and skips what is no data. A call gives nothing after a look
/// that failed, and is then repeated.
class sampler {
public:
    /// Types are inferred from the records in this much of the text.
    static constexpr std::size_t most_lines = 10'000;
    static constexpr std::size_t most_bytes = std::size_t{1} << 20U;

    /// `opening` must outlive it.
    sampler(const opening_reader& opening, value_syntax syntax) : opening_{opening}, syntax_{std::move(syntax)} {}

    /// At least `fewest` records in about `lines` lines, unless the input has no more. Long records make it
    /// grow, so that it sees values too. With `drops_blank_rows`, it skips those before the first record.
    std::optional<sample> take(preview& start, std::size_t lines, std::size_t fewest, bool drops_blank_rows);

    /// Skips to `offset`, which has been looked at, and counts the blank rows before `counted_offset`.
    void skip_to(preview& start, std::uint64_t counted_offset, std::uint64_t offset);

    /// Skips `left` records and counts it down. Blank ones count, and comments do not. Throws parse_error.
    bool skip_records(preview& start, std::uint64_t& left);

    [[nodiscard]] std::uint64_t blank_rows() const noexcept { return opening_.skipped_empty_lines() + blank_rows_; }

private:
    const opening_reader& opening_;
    value_syntax syntax_;
    std::size_t scale_ = 1; ///< Of the look that is under way.
    std::uint64_t blank_rows_ = 0;
};

} // namespace millrace::detail
