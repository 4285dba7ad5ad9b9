#pragma once

#include "formats/csv/scan/grammar.hpp"
#include "text/messages.hpp"

#include <vector>

namespace millrace {
struct read_options;
struct table_options;
} // namespace millrace

namespace millrace::detail {

/// What becomes of a record that is not UTF-8.
enum class invalid_text : std::uint8_t {
    ends_read,
    is_fault, ///< Only that record is faulty, and block::find_fault() reports it.
    passes,
};

/// What the search for a layout has found out about a table, for the steps that see only its blocks.
struct table_outline {
    /// The byte order mark, which a header may keep when its file is joined to another.
    static constexpr std::string_view mark_of_joined_file = "\xEF\xBB\xBF";

    std::size_t columns = 0;        ///< Zero for lines and records.
    bool starts_with_value = false; ///< The first column holds numbers or dates.
    std::string note_mark = {};     ///< The mark of the comments above the table, if no option named it.
    std::string header = {};        ///< The header as it is written. Empty if an equal row could well be data.
    /// Advice that names the options under which the sample had no bad row. Empty if the sample had no bad row anyway,
    /// or if no option helped.
    std::string advice = {};
    std::uint64_t label_records = 0; ///< What skip_after_header would have to be, to skip the labels under the header.
    bool most_rows_fit = true;
    /// Records that look like a footer are held back until a row follows, so that the last block has them all.
    bool watches_for_footer = false;

    /// Whether a record that starts with `note_mark` is a comment. A record that could be a row is not a comment.
    [[nodiscard]] bool is_note(std::string_view record, std::size_t fields) const noexcept;
    [[nodiscard]] bool repeats_header(std::string_view record) const noexcept;
};

/// How one input is split, and what is refused.
struct text_rules {
    csv_grammar grammar;
    reporter report;
    std::size_t max_record_bytes = 0;
    std::size_t footer_records = 0;
    invalid_text invalid = invalid_text::ends_read;
    std::vector<std::string> null_words = {};
    /// Between tabs, a quoted field that spans lines which would each be a whole row ends the read.
    bool doubts_long_quotes = false;
    table_outline table = {};

    [[nodiscard]] parse_error record_too_long(place where) const;
};

enum class text_kind : std::uint8_t {
    lines,
    records,
    whole_lines, ///< Records that are not split: each line that is not empty is one field.
};

/// If the options name no delimiter, the rules get the delimiter that is tried first. Throws usage_error for options
/// that contradict each other.
text_rules rules_for(const read_options& options, const reporter& report, text_kind kind);
text_rules rules_for(const table_options& options, const reporter& report);

/// Whether the grammar's other marks leave this byte free to be its delimiter.
bool can_delimit(const csv_grammar& grammar, char byte) noexcept;

} // namespace millrace::detail
