#include "formats/csv/scan/block.hpp"

namespace millrace::detail {
namespace {

enum class line_kind : std::uint8_t { record, empty, ignored };

/// Classifies a record of one field, which runs from `begin` to its line end. To the scanner, the LF of a CRLF is such
/// a record.
line_kind kind_of_line(const csv_grammar& grammar, const char* begin, const char* end) noexcept {
    if (begin == end && !starts_line_end(begin[-1], *begin)) return line_kind::ignored;
    if (grammar.is_empty_line({begin, end})) return grammar.keeps_empty_lines ? line_kind::record : line_kind::empty;
    return grammar.is_ignored({begin, end}) ? line_kind::ignored : line_kind::record;
}

} // namespace

// Most blocks have one width throughout. This function visits only the last field of each record, and the scanner's
// count of record ends proves that no record end was stepped over.
bool block::list_uniform_records(const csv_grammar& grammar) noexcept {
    const char* const bytes = text.base();
    const std::uint32_t* const ends = text.ends().data();
    const auto fields = static_cast<std::uint32_t>(text.ends().size());
    const char comment_start = grammar.comment[0];
    auto* out = records_.data<record_span>();
    std::uint32_t width = 0;
    std::uint32_t skipped = 0;
    std::uint32_t empty = 0;
    for (std::uint32_t at = 0; at < fields;) {
        const char* const first = bytes + (ends + at)[-1] + 1;
        if ((static_cast<unsigned char>(*first) <= ' ' || *first == comment_start) && is_line_end(bytes[ends[at]])) {
            if (const line_kind kind = kind_of_line(grammar, first, bytes + ends[at]); kind != line_kind::record) {
                empty += kind == line_kind::empty ? 1 : 0;
                ++skipped;
                ++at;
                continue;
            }
        }
        if (width == 0) {
            while (!is_line_end(bytes[ends[at + width++]])) {}
        }
        if (fields - at < width || !is_line_end(bytes[ends[at + width - 1]])) return false;
        *out++ = {at, width};
        at += width;
    }
    record_count_ = static_cast<std::size_t>(out - records_.data<record_span>());
    if (record_count_ + skipped != text.progress().record_ends) return false;
    empty_lines_ = empty;
    return true;
}

void block::list_records(const csv_grammar& grammar) {
    records_ = pooled_bytes{text.progress().record_ends * sizeof(record_span)};
    if (list_uniform_records(grammar)) return;
    const char* const bytes = text.base();
    const std::span<const std::uint32_t> ends = text.ends();
    auto* out = records_.data<record_span>();
    for (std::uint32_t at = 0, first = 0; at < ends.size(); ++at) {
        if (!is_line_end(bytes[ends[at]])) continue;
        const line_kind kind =
            at == first ? kind_of_line(grammar, bytes + field_begin(at), bytes + ends[at]) : line_kind::record;
        if (kind == line_kind::record) *out++ = {first, at + 1 - first};
        if (kind == line_kind::empty) ++empty_lines_;
        first = at + 1;
    }
    record_count_ = static_cast<std::size_t>(out - records_.data<record_span>());
}

void block::copy_fields(const text_rules& rules) {
    if (text.size() != 0) copy_.emplace(text, rules.grammar, rules.null_words);
}

place block::locate(std::uint32_t position, std::size_t field) noexcept {
    const char* const bytes = text.base();
    if (cursor_ < position) cursor_line_ += count_lines({bytes + cursor_, bytes + position});
    if (cursor_ > position) cursor_line_ -= count_lines({bytes + position, bytes + cursor_});
    cursor_ = position;
    return {cursor_line_, start_.offset + (position - text.begin()), field};
}

} // namespace millrace::detail
