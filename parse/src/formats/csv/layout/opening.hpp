#pragma once

#include "formats/csv/layout/finding.hpp"
#include "formats/csv/layout/header.hpp"
#include "formats/csv/layout/sampler.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// Shows the search more and more of an input's start, until the layout is settled. For a table, the reader then skips
/// everything before the rows. The options must outlive the reader. Throws usage_error if they contradict each other.
class opening_reader {
public:
    opening_reader(const read_options& options, const reporter& report, text_kind kind);
    explicit opening_reader(const plan_request& request);

    /// Returns false if the preview has too little text so far, and must then be called again. Throws parse_error.
    bool advance(preview& start);

    text_rules rules;
    std::optional<table_header> header; ///< Unset for an input without a record.
    std::string first_line;             ///< The header with its line end, if the header is plain.
    input_layout layout;
    std::uint64_t blank_rows = 0; ///< The blank rows among the skipped lines.

private:
    static constexpr std::uint64_t usual_window_lines = 128;

    bool read_sep_line(preview& start);
    [[nodiscard]] bool is_settled(const layout_finding& found, const text_prefix& window) const;
    void widen_window(const sample& records, const text_prefix& window) noexcept;
    void accept(layout_finding& found, const text_prefix& window, preview& start);

    const read_options& options_;
    const table_options* table_ = nullptr;
    layout_query query_;
    leading_notes skipped_notes_;
    bool may_find_mark_ = !options_.skip_rows; ///< Whether lines may be taken for comments without the option.
    bool may_have_sep_line_ = false;
    bool is_done_ = false;
    std::uint64_t window_lines_ = usual_window_lines;
    std::size_t window_bytes_ = sample_bytes;
};

} // namespace millrace::detail
