#include "formats/csv/scan/grammar.hpp"

namespace millrace::detail {
namespace {

std::string_view after_indent(std::string_view text) noexcept {
    return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

} // namespace

void csv_grammar::use_delimiter(const std::string& mark) {
    splits_at_blanks = mark == "whitespace";
    delimiter = mark.size() == 1 ? mark[0] : '\0';
    long_delimiter = mark.size() > 1 && !splits_at_blanks ? mark : "";
}

void csv_grammar::use_dump(dump_kind whose) noexcept {
    dump = whose;
    escape = escape.value_or('\\');
    if (quoting == quoting::standard && quote == '"') quoting = quoting::none;
    keeps_empty_lines = true; // In a table of one column, an empty line is an empty string.
    returns_are_text = whose == dump_kind::mysql;
}

void csv_grammar::use_spark_escapes(char mark) noexcept {
    escape = mark;
    escapes_in_quotes_only = true;
}

std::string_view csv_grammar::field_in(std::string_view slot, bool ends_its_record) const noexcept {
    if (!long_delimiter.empty() && !ends_its_record) slot.remove_suffix(long_delimiter.size() - 1);
    if (!splits_at_blanks) return slot;
    slot = after_indent(slot);
    const std::size_t size = slot.find_last_not_of(" \t") + 1;
    // After an odd number of escapes, the first blank is text.
    const std::size_t escapes =
        escape && !escapes_in_quotes_only ? size - (slot.substr(0, size).find_last_not_of(*escape) + 1) : 0;
    return slot.substr(0, size + escapes % 2);
}

bool csv_grammar::is_empty_line(std::string_view record) const noexcept {
    return (splits_at_blanks ? after_indent(record) : record).empty();
}

bool csv_grammar::is_ignored(std::string_view record) const noexcept {
    if (!comment.empty() && (splits_at_blanks ? after_indent(record) : record).starts_with(comment)) return true;
    return !is_lines() && dump == dump_kind::none && delimiter != dos_end && !record.empty() &&
           record.find_first_not_of(dos_end) == std::string_view::npos;
}

bool csv_grammar::is_blank_record(std::string_view record) const noexcept {
    if (dump != dump_kind::none) return false;
    const std::string_view mark = delimiter_text();
    while (!record.empty()) {
        const bool is_mark = record.front() == mark.front() && record.starts_with(mark);
        if (!is_mark && !((trims || splits_at_blanks) && is_blank(record.front()))) return false;
        record.remove_prefix(is_mark ? mark.size() : 1);
    }
    return true;
}

} // namespace millrace::detail
