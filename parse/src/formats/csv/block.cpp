#include "formats/csv/block.hpp"

#include "formats/csv/field.hpp"
#include "text/utf8.hpp"

#include <algorithm>

namespace millrace::detail {

parse_error text_rules::record_too_long(place where) const {
    return report.error(
        fault_kind::limit, where,
        concat(grammar.is_lines() ? "the line" : "the record", " is longer than ", max_record_bytes, " bytes; ",
               grammar.quoting == quoting::none ? "" : "if a quote here is never closed, mend it, and otherwise ",
               "raise ", report.option("max_record_bytes")));
}

// Most blocks have one width throughout. This visits only the last field of each record, and the
// scanner's count of record ends proves that it stepped over none.
bool block::list_uniform_records(const dialect& grammar) noexcept {
    const char* const bytes = text.base();
    const std::uint32_t* const ends = text.ends().data();
    const auto fields = static_cast<std::uint32_t>(text.ends().size());
    auto* out = records_.data<record_span>();
    std::uint32_t width = 0;
    std::uint32_t skipped = 0;
    std::uint32_t empty = 0;
    for (std::uint32_t at = 0; at < fields;) {
        const char* const first = bytes + (ends + at)[-1] + 1;
        if (is_line_end(*first) || *first == grammar.comment) {
            empty += starts_line_end(first[-1], *first) ? 1 : 0;
            ++skipped;
            ++at;
            continue;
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

void block::list_records(const dialect& grammar) noexcept {
    const char* const bytes = text.base();
    const std::span<const std::uint32_t> ends = text.ends();
    auto* out = records_.data<record_span>();
    for (std::uint32_t at = 0, first = 0; at < ends.size(); ++at) {
        if (!is_line_end(bytes[ends[at]])) continue;
        const char* const begin = bytes + field_begin(first);
        const bool is_empty_line = starts_line_end(begin[-1], *begin);
        if (is_line_end(*begin) ? is_empty_line && grammar.is_lines() : *begin != grammar.comment) {
            *out++ = {first, at + 1 - first};
        } else if (is_empty_line) {
            ++empty_lines_;
        }
        first = at + 1;
    }
    record_count_ = static_cast<std::size_t>(out - records_.data<record_span>());
}

void block::verify(const text_rules& rules) {
    if (text.size() == 0) return;
    records_ = pooled_bytes{text.progress().record_ends * sizeof(record_span)};
    if (rules.grammar.is_lines() || !list_uniform_records(rules.grammar)) list_records(rules.grammar);
    const std::uint32_t until = text.size() > rules.max_record_bytes ? refuse_long_record(rules) : text.end();
    if ((text.progress().seen & seen::non_ascii) != 0) refuse_invalid_utf8(rules, until);
}

std::uint32_t block::refuse_long_record(const text_rules& rules) {
    std::uint32_t begin = text.begin();
    for (const std::uint32_t end : text.ends()) {
        if (end - begin > rules.max_record_bytes) {
            fail_at_position(begin, rules.record_too_long(locate(begin)));
            return begin;
        }
        if (is_line_end(text.base()[end])) begin = end + 1;
    }
    return text.end();
}

void block::refuse_invalid_utf8(const text_rules& rules, std::uint32_t until) {
    const std::size_t found = find_invalid_utf8(text.view().substr(0, until - text.begin()));
    if (found == std::string_view::npos) return;
    const auto position = static_cast<std::uint32_t>(text.begin() + found);
    const std::span<const std::uint32_t> ends = text.ends();
    const auto entry = std::ranges::lower_bound(ends, position);
    const auto first = std::find_if(std::reverse_iterator{entry}, ends.rend(), [&](std::uint32_t end) {
                           return is_line_end(text.base()[end]);
                       }).base();
    const std::size_t field = rules.grammar.is_lines() ? 0 : static_cast<std::size_t>(entry - first) + 1;
    fail_at_position(position,
                     rules.report.error(fault_kind::encoding, locate(position, field),
                                        concat("the byte ", printable(text.view().substr(found, 1)),
                                               " is not valid UTF-8; name the file's encoding with ",
                                               rules.report.option("encoding"), " (such as cp1252, cp932 or utf-16)")));
}

void block::fail_at_position(std::uint32_t position, const parse_error& fault) {
    const auto kept = std::ranges::partition_point(
        records(), [&](record_span each) { return text.ends()[each.first + each.count - 1] < position; });
    fail_at(static_cast<std::size_t>(kept - records().begin()), fault);
}

void block::fail_at(std::size_t index, const parse_error& fault) {
    record_count_ = index;
    failure = std::make_exception_ptr(fault);
}

bool block::may_have_quote_faults(const dialect& grammar) const noexcept {
    const unsigned suspect = grammar.quoting == quoting::strict     ? seen::irregular | seen::stray
                             : grammar.quoting == quoting::standard ? seen::irregular
                                                                    : 0;
    return (text.progress().seen & suspect) != 0;
}

std::optional<parse_error> block::find_quote_fault(record_span record, const text_rules& rules) {
    if (raw(record.first, record.count).find('"') == std::string_view::npos) return std::nullopt;
    for (std::uint32_t field = 0; field < record.count; ++field) {
        const std::string_view bytes = raw(record.first + field);
        if (scratch_.size() < bytes.size()) scratch_.resize(bytes.size());
        const field_text read = read_field(rules.grammar, bytes, scratch_.data());
        if (read.fault == quote_fault::none) continue;
        const place opened = locate(field_begin(record.first + field));
        const place where =
            locate(field_begin(record.first + field) + static_cast<std::uint32_t>(read.fault_at), field + 1);
        const std::string what =
            read.fault == quote_fault::stray
                ? concat("a quote stands inside the unquoted field ", in_quotes(bytes), "; ",
                         rules.report.set("quoting", "standard"), " to keep it as text")
                : concat("text follows the closing quote of ", printable(bytes, 60),
                         opened.line != where.line ? concat(", which opens on line ", opened.line) : "",
                         "; write a quote inside a quoted field as \"\", or ", rules.report.set("quoting", "lenient"));
        return rules.report.error(fault_kind::quote, where, what);
    }
    return std::nullopt;
}

place block::locate(std::uint32_t position, std::size_t field) noexcept {
    const char* const bytes = text.base();
    if (cursor_ < position) cursor_line_ += count_lines({bytes + cursor_, bytes + position});
    if (cursor_ > position) cursor_line_ -= count_lines({bytes + position, bytes + cursor_});
    cursor_ = position;
    return {cursor_line_, start_.offset + (position - text.begin()), field};
}

} // namespace millrace::detail
