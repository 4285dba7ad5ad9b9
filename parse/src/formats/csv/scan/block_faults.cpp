#include "formats/csv/scan/block.hpp"
#include "formats/csv/scan/field.hpp"
#include "text/utf8.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

std::string about_invalid_byte(std::string_view from_there, const reporter& report) {
    return concat("the byte ", printable(from_there.substr(0, 1)),
                  " is not valid UTF-8; name the file's encoding with ", report.option("encoding"),
                  " (such as cp1252, cp932 or utf-16)");
}

/// Whether a record has several lines, each with as many fields as a row has.
bool has_lines_like_rows(std::string_view record, std::size_t columns) noexcept {
    std::size_t lines = 0;
    for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
        end = record.find_first_of("\r\n", begin);
        const std::string_view line = record.substr(begin, end - begin);
        if (line.empty()) continue;
        if (static_cast<std::size_t>(std::ranges::count(line, '\t')) + 1 < columns) return false;
        ++lines;
    }
    return lines > 1 && columns > 1;
}

std::string advice_about_closing_quote(std::string_view before_quote, const text_rules& rules) {
    const reporter& report = rules.report;
    if (!rules.table.advice.empty()) return rules.table.advice;
    if (before_quote.find("\\\"") != std::string_view::npos && !rules.grammar.escape)
        return "if a backslash escapes that quote, " + report.set("dialect", "spark");
    if (rules.grammar.delimiter == '\t')
        return "if quotes are plain text in this file, " + report.set("quoting", "none");
    return concat("write a quote inside a quoted field as ", rules.grammar.quote, rules.grammar.quote, ", or ",
                  report.set("quoting", "lenient"));
}

} // namespace

void block::verify(const text_rules& rules) {
    if (text.size() == 0) return;
    list_records(rules.grammar);
    const std::uint32_t until = text.size() > rules.max_record_bytes ? refuse_long_record(rules) : text.end();
    const scan_progress& scanned = text.progress();
    if ((scanned.seen & seen::non_ascii) != 0 && rules.invalid != invalid_text::passes)
        refuse_invalid_text(until, rules);
    const bool may_span_lines = (scanned.seen & seen::quotes) != 0 && scanned.lines != record_count_ + empty_lines_;
    if (may_span_lines && rules.doubts_long_quotes && rules.grammar.delimiter == '\t') refuse_swallowed_rows(rules);
}

void block::refuse_swallowed_rows(const text_rules& rules) {
    for (std::size_t index = 0; index < record_count_; ++index) {
        const record_span record = records()[index];
        const std::string_view whole = raw(record.first, record.count);
        if (!has_lines_like_rows(whole, rules.table.columns != 0 ? rules.table.columns : record.count)) continue;
        const reporter& report = rules.report;
        fail_at(index,
                report.error(fault_kind::quote, locate(field_begin(record.first)),
                             concat("a quoted field spans ", count_lines(whole) + 1,
                                    " lines that would each be a whole row; if quotes are plain text in this file, ",
                                    report.set("quoting", "none"), "; if the field has line breaks, ",
                                    report.set("quoting", "standard"))));
    }
}

void block::refuse_invalid_text(std::uint32_t until, const text_rules& rules) {
    const std::size_t found = find_invalid_utf8(text.view().substr(0, until - text.begin()));
    if (found == std::string_view::npos) return;
    has_invalid_text_ = rules.invalid == invalid_text::is_fault;
    const auto position = static_cast<std::uint32_t>(text.begin() + found);
    if (!has_invalid_text_) fail_at_position(position, invalid_byte_at(position, rules));
}

std::uint32_t block::refuse_long_record(const text_rules& rules) {
    std::uint32_t begin = text.begin();
    for (const std::uint32_t end : text.ends()) {
        if (!is_line_end(text.base()[end])) continue;
        if (end - begin > rules.max_record_bytes) {
            fail_at_position(begin, rules.record_too_long(locate(begin)));
            return begin;
        }
        begin = end + 1;
    }
    return text.end();
}

parse_error block::invalid_byte_at(std::uint32_t position, const text_rules& rules) {
    const std::span<const std::uint32_t> ends = text.ends();
    const auto entry = std::ranges::lower_bound(ends, position);
    const auto ends_record = [&](std::uint32_t end) { return is_line_end(text.base()[end]); };
    const auto first = std::find_if(std::reverse_iterator{entry}, ends.rend(), ends_record).base();
    const std::size_t field = rules.grammar.is_lines() ? 0 : static_cast<std::size_t>(entry - first) + 1;
    return rules.report.error(fault_kind::encoding, locate(position, field),
                              about_invalid_byte({text.base() + position, 1}, rules.report));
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

bool block::may_have_bad_fields(const csv_grammar& grammar) const noexcept {
    if (copy_) return copy_->has_faults;
    const unsigned suspect = grammar.quoting == quoting::strict     ? seen::irregular | seen::stray
                             : grammar.quoting == quoting::standard ? seen::irregular
                                                                    : 0;
    return (text.progress().seen & suspect) != 0;
}

std::optional<parse_error> block::find_fault(record_span record, const text_rules& rules) {
    const std::string_view whole = raw(record.first, record.count);
    if (const std::size_t found = has_invalid_text_ ? find_invalid_utf8(whole) : std::string_view::npos;
        found != std::string_view::npos)
        return invalid_byte_at(field_begin(record.first) + static_cast<std::uint32_t>(found), rules);
    if (!may_have_bad_fields(rules.grammar) ||
        (rules.grammar.dump == dump_kind::none && whole.find(rules.grammar.quote) == std::string_view::npos))
        return std::nullopt;
    for (std::uint32_t number = 1; number <= record.count; ++number) {
        const std::string_view field = rules.grammar.field_in(raw(record.first + number - 1), number == record.count);
        if (auto fault = find_fault_in_field(field, number, rules)) return fault;
    }
    return std::nullopt;
}

std::optional<parse_error> block::find_fault_in_field(std::string_view field, std::size_t number,
                                                      const text_rules& rules) {
    if (scratch_.size() < field.size()) scratch_.resize(field.size());
    const field_text read = read_field(rules.grammar, field, scratch_.data());
    const reporter& report = rules.report;
    const auto begin = static_cast<std::uint32_t>(field.data() - text.base());
    if (read.fault == quote_fault::none) {
        if (!read.has_made_bytes || rules.invalid == invalid_text::passes ||
            find_invalid_utf8({scratch_.data(), read.size}) == std::string_view::npos)
            return std::nullopt;
        return report.error(fault_kind::encoding, locate(begin, number),
                            concat("the backslash sequences in ", in_quotes(field), " do not spell valid UTF-8"));
    }
    const place opened = locate(begin);
    const place where = locate(begin + static_cast<std::uint32_t>(read.fault_at), number);
    const std::string what =
        read.fault == quote_fault::stray
            ? concat("a quote stands inside the unquoted field ", in_quotes(field), "; ",
                     report.set("quoting", rules.grammar.dump == dump_kind::none ? "standard" : "lenient"),
                     " to keep it as text")
            : concat("text follows the closing quote of ", printable(field, 60),
                     opened.line != where.line ? concat(", which opens on line ", opened.line) : "", "; ",
                     advice_about_closing_quote(field.substr(0, read.fault_at), rules));
    return report.error(fault_kind::quote, where, what);
}

} // namespace millrace::detail
