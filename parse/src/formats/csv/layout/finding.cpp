#include "formats/csv/layout/finding.hpp"

#include "text/utf8.hpp"

namespace millrace::detail {
namespace {

/// Whether the names in a comment fit the table, and the table's own first row is no header.
bool names_table(sample& names, const layout_candidate& found) {
    const frame& rows = found.chosen;
    if (names.size() != 1 || rows.top != 0 || rows.top_is == top_row::evident || rows.has_given_names) return false;
    const std::size_t width = names.width(0);
    const auto is_phrase = [](cell_text cell) {
        return std::ranges::count(cell.text, ' ') > 1 || cell.text.find(": ") != std::string_view::npos ||
               cell.text.starts_with("and ");
    };
    const bool is_sentence = (width == 1 || names.raw(0).find(", ") != std::string_view::npos) &&
                             (rows.top_is == top_row::untold || names.count_cells(0, is_phrase) != 0);
    return width == found.records.width(0) && 2 * names.filled(0) > width && names.values(0) == 0 && !is_sentence;
}

} // namespace

layout_finding search_under_notes(const text_prefix& window, leading_notes notes, const leading_notes& skipped,
                                  layout_query query) {
    const auto search = [&] {
        query.frame.note_mark = query.rules.grammar.comment.empty() ? notes.mark : "";
        return search_layouts(notes.rest_of(window), query);
    };
    const auto search_under = [&](sample names) {
        query.frame.header = query.frame.may_skip_title = false;
        query.frame.listed_columns = names.size() != 0 ? names.reach(0) : 0;
        return layout_finding{search(), notes, names.size() != 0 ? std::optional{std::move(names)} : std::nullopt};
    };
    const bool may_name = query.has_names_in_note.value_or(query.frame.header);
    if (may_name && notes.fields) {
        if (!query.delimiters.empty()) query.delimiters += ' ';
        return search_under(notes.split_names(query.rules));
    }
    layout_result found = search();
    if (notes.mark != skipped.mark && !(found.winner.chosen.is_named() && found.winner.is_flawless())) {
        if (const std::optional<std::size_t> row = notes.find_row(window, found.winner.records)) {
            notes = skipped;
            notes.read({window.text.substr(0, *row), window.origin, false, {}, nullptr}, query.rules, true);
            found = search();
        }
    }
    if (may_name && notes.last && found.winner.records.size() != 0) {
        sample names = notes.split_names(found.winner.records.rules());
        if (query.has_names_in_note || names_table(names, found.winner)) return search_under(std::move(names));
    }
    return {std::move(found), std::move(notes)};
}

void layout_finding::refuse_faults(const text_prefix& window) {
    sample& records = winner.records;
    const frame& rows = winner.chosen;
    const place top = records.start_of(rows.top);
    // The search accepts bytes that are not UTF-8. Such bytes explain more than any other fault, so they are reported
    // first.
    const std::string_view checked = names                 ? names->raw(0)
                                     : winner.is_ambiguous ? notes.rest_of(window).text
                                                           : records.raw(rows.top);
    const bool is_utf16 = checked.starts_with("\xFF\xFE") || checked.starts_with("\xFE\xFF");
    if ((rows.has_header || names || winner.is_ambiguous || is_utf16) &&
        find_invalid_utf8(checked) != std::string_view::npos) {
        const text_rules strict{records.grammar(), records.report(), checked.size()};
        const sample refused{{checked, {names ? names->start_of(0) : top}, true, {}, nullptr}, strict};
        if (refused.failure()) std::rethrow_exception(refused.failure());
    }
    if (const auto fault = rows.has_header ? records.fault(rows.top) : std::nullopt) throw parse_error{*fault};
    if (!winner.is_ambiguous) return;
    const auto describe = [&](std::size_t row) {
        return concat(in_quotes(records.raw(row)), " (", count_of(records.filled(row), "field"), ')');
    };
    const reporter& report = records.report();
    throw report.error(fault_kind::header, top,
                       concat(describe(0), " may be a title above ", describe(winner.rival->top), "; ", advice,
                              rows.misfits() == 0 ? "; if not, " + report.set("skip_rows", concat(top.line - 1)) : ""));
}

std::vector<std::string> layout_finding::notices(bool guesses_header) {
    sample& records = winner.records;
    const frame& rows = winner.chosen;
    const reporter& report = records.report();
    const place top = records.start_of(rows.top);
    std::vector<std::string> all;
    const auto add = [&](place where, const auto&... parts) { all.push_back(report.at(where, concat(parts...))); };
    if (notes.is_mark_found) {
        add(notes.last->at, "took the ", count_of(notes.comments, "line"), " up to here for comments",
            names ? concat(", with the header on line ", names->start_of(0).line) : "", "; ",
            report.option("skip_rows"), " turns that off");
    }
    if (rows.top != 0) {
        add(records.start_of(0), "skipped the title ", in_quotes(records.raw(0)), " and took line ", top.line,
            rows.has_header ? " as the header; " : " as the first row; ", report.option("skip_rows"),
            " chooses another");
    }
    const bool is_dump = records.grammar().dump != dump_kind::none;
    if (guesses_header && rows.has_header &&
        (is_dump || (rows.top_is != top_row::evident && records.values(rows.top) != 0)))
        add(top, "took ", in_quotes(records.raw(rows.top)), " as the header; if it is data, ",
            report.disable("header"));
    if (guesses_header && !rows.has_header && !names && !is_dump)
        add(top, in_quotes(records.raw(rows.top)), " looks like data, so it was kept as data; if it is the header, ",
            report.enable("header"));
    if (!notice.empty()) add(top, notice);
    if (!advice.empty() && winner.is_flawless()) add(top, advice);
    return all;
}

input_layout layout_finding::to_layout(const table_options& options, std::uint64_t first_line) const {
    const csv_grammar& grammar = winner.records.grammar();
    const frame& rows = winner.chosen;
    input_layout made{options};
    made.set("format", "csv");
    made.set("delimiter", grammar.splits_at_blanks ? "whitespace" : std::string{grammar.delimiter_text()});
    if (!grammar.has_quotes() && grammar.dump == dump_kind::none) made.set("quoting", "none");
    if (grammar.escapes_in_quotes_only) made.set("dialect", "spark");
    // The lines found above the table are not recorded as a count to skip, since another input may have rows there.
    const bool has_lines_above = rows.top != 0 || notes.comments != 0 || (rows.has_header && first_line != 1);
    if (!has_lines_above && !options.skip_rows) made.set("skip_rows", "0");
    // A read with `header` set to false looks for no title, so the option is left unset if a title was skipped.
    if (rows.has_header || rows.top == 0) made.set("header", rows.has_header || names ? "true" : "false");
    made.set(input_layout::names, names ? "note" : rows.has_row_names ? "row_names" : "row");
    return made;
}

} // namespace millrace::detail
