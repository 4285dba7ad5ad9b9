#pragma once

#include "formats/csv/layout/sample.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// Takes samples from the start of a table, and skips what is not data. A call gives nothing if the preview has too
/// little text so far, and is repeated later.
class sampler {
public:
    /// `rules` must outlive the sampler.
    sampler(const text_rules& rules, value_syntax syntax) : rules_{rules}, syntax_{std::move(syntax)} {}

    /// Samples about `lines` lines, with at least one record unless the input has no more. The sample grows if the
    /// records are long, so that it holds values too. With `drops_blank_rows`, the blank rows before the first record
    /// are skipped.
    std::optional<sample> take(preview& start, std::size_t lines, bool drops_blank_rows);

    /// Skips `left` records, counting `left` down. Blank records count, and comments do not. Throws parse_error.
    bool skip_records(preview& start, std::uint64_t& left);

    [[nodiscard]] std::uint64_t blank_rows() const noexcept { return blank_rows_; }

private:
    const text_rules& rules_;
    value_syntax syntax_;
    std::size_t scale_ = 1; ///< Multiplies the size of the look that is under way.
    std::uint64_t blank_rows_ = 0;
};

} // namespace millrace::detail
