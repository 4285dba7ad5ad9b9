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
    is_fault, ///< Of that record alone, for block::find_fault().
    passes,
};

/// How one input is split, and what is refused.
struct text_rules {
    csv_grammar grammar;
    reporter report;
    std::size_t max_record_bytes = 0;
    std::size_t footer_records = 0;
    invalid_text invalid = invalid_text::ends_read;
    std::vector<std::string> null_words = {};

    [[nodiscard]] parse_error record_too_long(place where) const;
};

enum class text_kind : std::uint8_t {
    lines,
    records,
    whole_lines, ///< Records that are not split: each line that is not empty is one field.
};

/// Without a delimiter among the options, they have the one that is tried first. Throws usage_error
/// for options that contradict each other.
text_rules rules_for(const read_options& options, const reporter& report, text_kind kind);
text_rules rules_for(const table_options& options, const reporter& report);

/// Whether the grammar's other marks leave this byte free to be its delimiter.
bool can_delimit(const csv_grammar& grammar, char byte) noexcept;

} // namespace millrace::detail
