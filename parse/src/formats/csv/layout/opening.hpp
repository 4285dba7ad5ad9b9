#pragma once

#include "formats/csv/scan/block.hpp"
#include "formats/preview.hpp"

#include <millrace/parse/read/options.hpp>

namespace millrace::detail {

/// Gets past a `sep=` line and the rows to skip, and finds the grammar of what follows.
/// The options must outlive it. Throws usage_error if they contradict each other.
class opening_reader {
public:
    opening_reader(const read_options& options, const reporter& report, text_kind kind);
    opening_reader(const table_options& options, const reporter& report);

    /// False after a look that failed.
    bool advance(preview& start);

    [[nodiscard]] const text_rules& rules() const noexcept { return rules_; }
    [[nodiscard]] std::uint64_t skipped_empty_lines() const noexcept { return skipped_empty_lines_; }

    /// Whether even an empty line at the start is a row.
    [[nodiscard]] bool starts_with_data() const noexcept {
        return table_ != nullptr && table_->keep_empty_rows && !table_->header;
    }

private:
    opening_reader(const read_options& options, text_rules rules);

    bool choose_line_end(preview& start);
    bool read_sep_line(preview& start);
    bool choose_delimiter(preview& start);
    [[nodiscard]] std::optional<char> delimiter_that_suits_schema(const text_prefix& first_line) const;

    const read_options& options_;
    const table_options* table_ = nullptr;
    text_rules rules_;
    bool wants_delimiter_;
    bool may_have_sep_line_;
    bool wants_line_end_;
    std::uint64_t skipped_empty_lines_ = 0;
    bool trusts_schema_ = false; ///< The first line alone may yet settle the delimiter.
};

} // namespace millrace::detail
