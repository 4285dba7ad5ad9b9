#include "formats/csv/scan/text_rules.hpp"

#include "formats/chunk.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"

#include <millrace/parse/read/options.hpp>

namespace millrace::detail {
namespace {

bool is_unchecked(const read_options& options) noexcept { return equal_but_for_case(options.encoding, "bytes"); }

bool holds(std::string_view mark, std::optional<char> byte) noexcept {
    return byte && mark.find(*byte) != std::string_view::npos;
}

void check_character(const char* name, char byte, const reporter& report) {
    if (static_cast<unsigned char>(byte) >= 0x80 || holds("\r\n \t", byte))
        throw usage_error{concat(report.option(name), " must be an ASCII character other than a blank or a line end")};
}

/// Checks a mark and returns its text. As on the command line, "tab" and "\t" stand for a tab.
std::string checked_mark(const char* name, const text_mark& given, const read_options& options,
                         const text_rules& rules) {
    const std::string_view mark = given == "tab" || given == "\\t" ? "\t" : given.text();
    const auto refuse = [&](std::string_view why) {
        return usage_error{concat(rules.report.option(name), " must ", why)};
    };
    if (mark.empty() || (find_invalid_utf8(mark) != std::string_view::npos && !is_unchecked(options)))
        throw refuse("be one or more characters, written in UTF-8 whatever the file's encoding");
    if (mark.size() > csv_grammar::longest_mark_bytes)
        throw refuse(concat("be at most ", csv_grammar::longest_mark_bytes, " bytes long"));
    if (std::ranges::any_of(mark, is_line_end)) throw refuse("not hold a line end");
    if (rules.grammar.has_quotes() && holds(mark, rules.grammar.quote))
        throw refuse(concat("not hold the quote; if quotes are plain text, ", rules.report.set("quoting", "none")));
    if (holds(mark, rules.grammar.escape)) throw refuse("differ from the escape");
    return std::string{mark};
}

void use_delimiter(csv_grammar& grammar, const std::string& mark) {
    grammar.use_delimiter(mark);
    const std::size_t in_comment =
        grammar.splits_at_blanks ? grammar.comment.find_first_of(" \t") : grammar.comment.find(mark);
    if (in_comment != std::string::npos) throw usage_error{"the comment mark must not hold the delimiter"};
}

std::string first_free_delimiter(const csv_grammar& grammar) {
    for (const char byte : std::string_view{grammar.dump == dump_kind::none ? ",;\t|" : "\t"}) {
        if (can_delimit(grammar, byte)) return {byte};
    }
    throw usage_error{"the other marks leave no usual delimiter free; name the delimiter"};
}

} // namespace

bool table_outline::is_note(std::string_view record, std::size_t fields) const noexcept {
    if (note_mark.empty() || !record.starts_with(note_mark) || record.starts_with("#N/A")) return false;
    return fields != columns || starts_with_value || record.substr(note_mark.size()).starts_with(' ');
}

bool table_outline::repeats_header(std::string_view record) const noexcept {
    if (record.starts_with(mark_of_joined_file)) record.remove_prefix(mark_of_joined_file.size());
    return !header.empty() && record == header;
}

parse_error text_rules::record_too_long(place where) const {
    return report.error(fault_kind::limit, where,
                        concat(grammar.is_lines() ? "the line" : "the record", " is longer than ", max_record_bytes,
                               " bytes; ",
                               grammar.has_quotes() ? "if a quote here is never closed, mend it, and otherwise " : "",
                               "raise ", report.option("max_record_bytes")));
}

bool can_delimit(const csv_grammar& grammar, char byte) noexcept {
    return !grammar.is_quote(byte) && byte != grammar.escape && !holds(grammar.comment, byte);
}

text_rules rules_for(const read_options& options, const reporter& report, text_kind kind) {
    text_rules rules{{}, report, std::min(options.max_record_bytes, largest_record_bytes), options.skip_footer};
    if (is_unchecked(options)) rules.invalid = invalid_text::passes;
    csv_grammar& grammar = rules.grammar;
    grammar.quoting = options.quoting == quoting::automatic ? quoting::standard : options.quoting;
    grammar.quote = options.quote;
    grammar.escape = options.escape;
    if (options.dialect == millrace::dialect::spark) {
        grammar.use_spark_escapes(options.escape.value_or('\\'));
    } else if (options.dialect != millrace::dialect::standard) {
        grammar.use_dump(options.dialect == millrace::dialect::postgres ? dump_kind::postgres : dump_kind::mysql);
    }

    check_character("quote", grammar.quote, report);
    if (grammar.escape) check_character("escape", *grammar.escape, report);
    if (grammar.escape && grammar.is_quote(*grammar.escape))
        throw usage_error{concat(report.option("escape"), " must differ from the quote, which is doubled without it")};
    if (options.comment) grammar.comment = checked_mark("comment", options.comment, options, rules);
    use_delimiter(grammar, options.delimiter ? checked_mark("delimiter", options.delimiter, options, rules)
                                             : first_free_delimiter(grammar));
    rules.doubts_long_quotes = options.quoting == quoting::automatic;
    if (kind != text_kind::records)
        grammar = {.comment = grammar.comment, .keeps_empty_lines = kind == text_kind::lines};
    return rules;
}

text_rules rules_for(const table_options& options, const reporter& report) {
    if (is_unchecked(options)) {
        throw usage_error{concat("the encoding bytes is for lines and records, since a column holds UTF-8; to leave "
                                 "out the rows that are not, ",
                                 report.set("on_error", "skip"))};
    }
    text_rules rules = rules_for(options, report, text_kind::records);
    if (options.on_error != on_error::fail) rules.invalid = invalid_text::is_fault;
    rules.null_words = options.null_words;
    rules.grammar.trims = options.trim && rules.grammar.dump == dump_kind::none;
    if (options.keep_empty_rows) rules.grammar.keeps_empty_lines = true;
    return rules;
}

} // namespace millrace::detail
