#include "formats/csv/layout/opening.hpp"

#include "formats/csv/layout/delimiter.hpp"
#include "formats/csv/layout/header.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t sniffed_lines = 128;
constexpr std::size_t sniffed_bytes = std::size_t{1} << 20U;

struct filler {
    std::size_t bytes = 0;
    std::size_t empty_lines = 0;
};

/// The empty lines and comments that a text starts with.
filler filler_of(const text_prefix& prefix, const text_rules& rules) noexcept {
    const std::string_view text = prefix.text;
    filler found;
    for (std::size_t end = 0; (end = text.find_first_of("\r\n", found.bytes)) != std::string_view::npos;
         found.bytes = end + 1) {
        const std::string_view line = text.substr(found.bytes, end - found.bytes);
        if (line.size() > rules.max_record_bytes || (!line.empty() && !rules.grammar.is_ignored(line))) break;
        const char before = end == 0 ? prefix.origin.byte_before : text[end - 1];
        if (line.empty() && starts_line_end(before, text[end])) ++found.empty_lines;
    }
    return found;
}

/// Whether there are several line feeds, and a carriage return stands before each that has no escape.
bool ends_lines_with_crlf(std::string_view text, const csv_grammar& grammar) noexcept {
    std::size_t count = 0;
    for (std::size_t at = 0; at < text.size(); at += text[at] == grammar.escape ? 2 : 1) {
        if (text[at] != '\n') continue;
        if (at == 0 || text[at - 1] != '\r') return false;
        ++count;
    }
    return count >= 2;
}

} // namespace

opening_reader::opening_reader(const read_options& options, text_rules rules)
    : options_{options}, rules_{std::move(rules)},
      wants_delimiter_{!rules_.grammar.is_lines() && rules_.grammar.dump == dump_kind::none && !options.delimiter},
      may_have_sep_line_{wants_delimiter_}, wants_line_end_{rules_.grammar.returns_are_text} {}

opening_reader::opening_reader(const read_options& options, const reporter& report, text_kind kind)
    : opening_reader{options, rules_for(options, report, kind)} {}

opening_reader::opening_reader(const table_options& options, const reporter& report)
    : opening_reader{options, rules_for(options, report)} {
    table_ = &options;
    may_have_sep_line_ = rules_.grammar.dump == dump_kind::none;
    trusts_schema_ = !options.schema.empty();
}

bool opening_reader::advance(preview& start) {
    if (may_have_sep_line_ && !read_sep_line(start)) return false;
    return start.skip_lines(options_.skip_rows.value_or(0)) && (!wants_delimiter_ || choose_delimiter(start)) &&
           (!wants_line_end_ || choose_line_end(start));
}

// MySQL does not escape a carriage return, so one is text unless the file has been through Windows.
bool opening_reader::choose_line_end(preview& start) {
    auto lines = start.look(1, sniffed_bytes);
    if (lines && lines->text.ends_with('\r')) lines = start.look(sniffed_lines, sniffed_bytes);
    if (!lines) return false;
    rules_.grammar.returns_are_text = !ends_lines_with_crlf(lines->text, rules_.grammar);
    wants_line_end_ = false;
    return true;
}

bool opening_reader::read_sep_line(preview& start) {
    const auto line = start.look(1, 8);
    if (!line) return false;
    may_have_sep_line_ = false;
    if (const auto named = delimiter_from_sep_line(line->text)) {
        start.skip(line->text.size());
        if (wants_delimiter_ && can_delimit(rules_.grammar, *named)) {
            rules_.grammar.delimiter = *named;
            wants_delimiter_ = false;
        }
    }
    return true;
}

// A stream with a type for every column must not wait for lines that may be long in coming.
std::optional<char> opening_reader::delimiter_that_suits_schema(const text_prefix& first_line) const {
    text_rules rules = rules_;
    rules.footer_records = 0;
    rules.grammar.delimiter = find_delimiter(first_line, rules, table_->decimal);
    // Without names, only the lack of any other mark can tell.
    const auto is_rival = [&](char mark) {
        return mark != rules.grammar.delimiter && first_line.text.find(mark) != std::string_view::npos;
    };
    if (!table_->header && std::ranges::any_of(std::string_view{",\t;|"}, is_rival)) return std::nullopt;
    sample records{first_line, rules};
    const bool is_short_row = !table_->header && records.size() != 0 && records.width(0) != table_->schema.size();
    if (is_short_row || !first_rows_settle_plan(records, *table_)) return std::nullopt;
    return rules.grammar.delimiter;
}

bool opening_reader::choose_delimiter(preview& start) {
    std::optional<char> found;
    while (!found) {
        const auto lines = start.look(trusts_schema_ ? 1 : sniffed_lines, sniffed_bytes);
        if (!lines) return false;
        // Empty lines and comments say nothing, however many there are.
        if (const filler found_filler = filler_of(*lines, rules_);
            found_filler.bytes != 0 && !lines->whole && !starts_with_data()) {
            start.skip(found_filler.bytes);
            skipped_empty_lines_ += found_filler.empty_lines;
        } else if (std::exchange(trusts_schema_, false)) {
            found = delimiter_that_suits_schema(*lines);
        } else {
            found = find_delimiter(*lines, rules_, table_ != nullptr ? table_->decimal : '.');
        }
    }
    rules_.grammar.delimiter = *found;
    wants_delimiter_ = false;
    return true;
}

} // namespace millrace::detail
