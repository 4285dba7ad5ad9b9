#include "formats/csv/layout/opening.hpp"

#include "formats/csv/layout/sampler.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"

namespace millrace::detail {
namespace {

constexpr std::uint64_t usual_window_lines = 128;
constexpr std::size_t largest_window_scale = 64;

std::string open_delimiters(const read_options& options, const csv_grammar& grammar, char decimal) {
    if (grammar.is_lines() || grammar.dump != dump_kind::none || options.delimiter) return {};
    std::string marks = decimal == ',' ? ";,\t|" : ",\t;|";
    std::erase_if(marks, [&](char mark) { return !can_delimit(grammar, mark); });
    return marks;
}

/// Whether the names in a comment fit the table, and the table's own first row is no header.
bool names_table(sample& names, const layout_candidate& found) {
    const frame& rows = found.chosen;
    if (names.size() != 1 || rows.top != 0 || rows.top_is == top_row::evident || rows.has_given_names) return false;
    const std::size_t width = names.width(0);
    const auto is_phrase = [](cell_text cell) { return std::ranges::count(cell.text, ' ') > 1; };
    const bool is_sentence = (width == 1 || names.raw(0).find(", ") != std::string_view::npos) &&
                             (rows.top_is == top_row::untold || names.count_cells(0, is_phrase) != 0);
    return width == found.records.width(0) && 2 * names.filled(0) > width && names.values(0) == 0 && !is_sentence;
}

} // namespace

opening_reader::opening_reader(const read_options& options, const reporter& report, text_kind kind)
    : rules{rules_for(options, report, kind)}, options_{options},
      delimiters_{open_delimiters(options, rules.grammar, '.')}, may_have_sep_line_{!delimiters_.empty()},
      window_lines_{usual_window_lines}, window_bytes_{sampler::most_bytes} {
    skipped_notes_.mark = rules.grammar.comment;
}

opening_reader::opening_reader(const plan_request& request)
    : opening_reader{request.options, request.report, text_kind::records} {
    const table_options& options = request.options;
    table_ = &options;
    rules = rules_for(options, request.report);
    delimiters_ = open_delimiters(options, rules.grammar, options.decimal);
    may_have_sep_line_ = rules.grammar.dump == dump_kind::none;
    if (request.live && !options.schema.empty()) window_lines_ = 1; // More lines may be long in coming.
    request_.header = options.header;
    if (options.skip_after_header != 0 && may_have_sep_line_) request_.header = options.header.value_or(true);
    request_.may_skip_title = !options.skip_rows && options.header && rules.grammar.dump == dump_kind::none;
    request_.ragged = options.ragged;
    request_.skip_after_header = options.skip_after_header;
    if (!options.header && schema_lists_columns(options)) request_.listed_columns = options.schema.size();
    request_.names = options.columns;
    for (const field& given : options.schema) request_.names.push_back(given.name);
    if (request.layout == nullptr) return;
    if (const std::string_view mark = request.layout->find(input_layout::notes); !mark.empty())
        skipped_notes_.mark = mark;
    if (const std::string_view names = request.layout->find(input_layout::names); !names.empty()) {
        request_.has_row_names = names == "row_names";
        has_names_in_note_ = names == "note";
    }
}

// Excel's line sep=; names the delimiter.
bool opening_reader::read_sep_line(preview& start) {
    const auto line = start.look(1, 8);
    if (!line) return false;
    may_have_sep_line_ = false;
    std::string_view text = line->text.substr(0, line->text.find_first_of("\r\n"));
    if (text.size() == 7 && text.front() == '"' && text.back() == '"') text = text.substr(1, 5);
    if (text.size() != 5 || !equal_but_for_case(text.substr(0, 4), "sep=") || text[4] == '"' || (text[4] & 0x80) != 0)
        return true;
    if (!delimiters_.empty() && can_delimit(rules.grammar, text[4])) {
        rules.grammar.delimiter = text[4];
        delimiters_.clear();
    }
    start.skip(line->text.size());
    return true;
}

bool opening_reader::advance(preview& start) {
    if (is_done_) return true;
    if ((may_have_sep_line_ && !read_sep_line(start)) || !start.skip_lines(options_.skip_rows.value_or(0)))
        return false;
    if (table_ == nullptr && delimiters_.empty() && !rules.grammar.returns_are_text) return true;
    const bool keeps_first_rows =
        rules.grammar.dump != dump_kind::none || (table_ != nullptr && table_->keep_empty_rows && !table_->header);
    const auto is_marked = [](const std::string& name) { return name.starts_with('#'); };
    const bool may_find_mark = !options_.skip_rows && std::ranges::none_of(request_.names, is_marked);
    while (const auto window = start.look(window_lines_, window_bytes_)) {
        leading_notes notes = skipped_notes_;
        if (!keeps_first_rows) notes.read(*window, rules, may_find_mark);
        // Empty lines and known comments say nothing, however many there are.
        if (notes.bytes != 0 && !window->whole && notes.mark == skipped_notes_.mark) {
            start.skip(std::exchange(notes.bytes, 0));
            skipped_notes_ = std::move(notes);
            continue;
        }
        const bool is_cramped = window->text.size() == window_bytes_;
        const bool is_largest = window_bytes_ == largest_window_scale * sampler::most_bytes ||
                                window_lines_ > largest_window_scale * sampler::most_lines;
        const bool has_few_rows = notes.lines * 2 > window_lines_ && window_lines_ < sampler::most_lines && !is_cramped;
        finding found = search(*window, std::move(notes));
        const sample& records = found.result.winner.records;
        const bool is_last = records.is_whole_input() || records.failure() || (is_largest && records.size() != 0);
        if (is_last ||
            ((!has_few_rows || window_lines_ < usual_window_lines) && is_settled(found.result.winner, *window))) {
            accept(std::move(found), *window, start);
            return is_done_ = true;
        }
        if (records.size() == 0 && records.covered_bytes() != 0 && found.notes.bytes == 0 &&
            (!keeps_first_rows || is_largest)) {
            blank_rows += records.blank_rows();
            start.skip(records.covered_bytes());
        } else if (is_cramped && records.size() < 3) {
            window_bytes_ *= 2;
        } else if (window_lines_ < 16 && records.size() < 2) {
            ++window_lines_;
        } else {
            window_lines_ = window_lines_ < usual_window_lines ? usual_window_lines
                                                               : std::max(2 * window_lines_, sampler::most_lines);
        }
    }
    return false;
}

bool opening_reader::is_settled(const layout_candidate& found, const text_prefix& window) const {
    const frame& rows = found.chosen;
    if (table_ == nullptr)
        return found.records.size() != 0 || found.records.covered_bytes() == 0 || rules.grammar.dump != dump_kind::none;
    if (window_lines_ < usual_window_lines) {
        if (found.records.size() == 0) return false;
        if (rows.has_header)
            return rows.has_given_names && found.records.size() > 1 && found.records.width(1) <= rows.table.columns;
        return found.records.width(0) == table_->schema.size() || (delimiters_.empty() && request_.listed_columns != 0);
    }
    if (found.records.size() < 3) return false;
    // Where anything is unusual, the rows that types are inferred from are searched too.
    const bool is_usual = found.is_flawless() && rows.table.columns >= found.records.width(rows.top) &&
                          2 * found.records.covered_bytes() > window.text.size();
    return is_usual || window_lines_ >= sampler::most_lines;
}

opening_reader::finding opening_reader::search(const text_prefix& window, leading_notes notes) const {
    frame_request request = request_;
    if (rules.grammar.comment.empty()) request.note_mark = notes.mark;
    const auto search_under = [&](sample names, const std::string& delimiters) {
        request.header = false;
        request.may_skip_title = false;
        request.listed_columns = names.size() != 0 ? names.reach(0) : 0;
        return finding{search_layouts(notes.rest_of(window), rules, options_, request, delimiters), notes,
                       std::move(names)};
    };
    const bool may_name = notes.last && has_names_in_note_.value_or(request_.header);
    if (may_name && notes.fields)
        return search_under(notes.split_names(rules), delimiters_.empty() ? "" : delimiters_ + ' ');

    layout_result found = search_layouts(notes.rest_of(window), rules, options_, request, delimiters_);
    const layout_candidate& winner = found.winner;
    const text_rules& chosen = winner.records.rules();
    const bool is_guess = notes.mark != skipped_notes_.mark;
    if (is_guess && (winner.records.size() == 0 ? window.whole || window_lines_ >= sampler::most_lines
                                                : winner.chosen.top_is != top_row::evident &&
                                                      notes.may_be_rows(window, chosen, winner.records.width(0))))
        return {search_layouts(window, rules, options_, request_, delimiters_), skipped_notes_, {}};
    if (may_name && winner.records.size() != 0) {
        sample names = notes.split_names(chosen);
        if (has_names_in_note_.has_value() || names_table(names, winner))
            return search_under(std::move(names), delimiters_);
    }
    return {std::move(found), std::move(notes), {}};
}

void opening_reader::accept(finding found, const text_prefix& window, preview& start) {
    sample& records = found.result.winner.records;
    const frame& rows = found.result.winner.chosen;
    rules.grammar = records.grammar();
    if (!found.result.winner.is_flawless()) rules.table.advice = found.result.advice;
    if (table_ == nullptr) return;
    blank_rows += found.notes.empty_lines;
    layout = input_layout{*table_};
    layout.set("format", "csv");
    if (records.size() == 0) return start.skip(found.notes.bytes);

    // The search let bytes pass that are not UTF-8. They explain more than anything else, so they are told first.
    const auto through = [&](std::size_t begin, std::size_t end, invalid_text invalid) {
        text_rules part = rules;
        part.footer_records = 0;
        part.invalid = invalid;
        const std::size_t offset = begin - window.origin.at.offset;
        return sample{{window.text.substr(offset, end - begin),
                       {{records.start_of(rows.top).line, begin},
                        offset == 0 ? window.origin.byte_before : window.text[offset - 1]},
                       true,
                       {},
                       nullptr},
                      part};
    };
    const place top = records.start_of(rows.top);
    const std::uint64_t top_end = records.end_of(rows.top).offset + 1;
    const bool is_ambiguous = found.result.winner.is_ambiguous;
    const std::string_view checked = is_ambiguous ? window.text.substr(found.notes.bytes) : records.raw(rows.top);
    const bool is_utf16 = checked.starts_with("\xFF\xFE") || checked.starts_with("\xFE\xFF");
    if ((rows.has_header || is_ambiguous || is_utf16) && find_invalid_utf8(checked) != std::string_view::npos) {
        if (const std::exception_ptr failure =
                through(top.offset, top.offset + checked.size(), invalid_text::ends_read).failure())
            std::rethrow_exception(failure);
    }
    if (const auto fault = rows.has_header ? records.fault(rows.top) : std::nullopt) throw parse_error{*fault};
    tell(found);

    const std::uint64_t body = window.origin.at.offset + found.notes.bytes;
    const bool skips_to_top = rows.has_header || rows.top != 0;
    if (skips_to_top && top.offset != body) blank_rows += through(body, top.offset, invalid_text::passes).blank_rows();
    const std::size_t skipped = (rows.has_header ? top_end
                                 : skips_to_top  ? top.offset
                                                 : body) -
                                window.origin.at.offset;
    // A header without a line end was given one, which the input does not hold.
    header->is_plain = header->is_plain && skipped < window.text.size() + (window.whole ? 0 : 1);
    if (header->is_plain) first_line = window.text.substr(0, skipped);
    start.skip(skipped);
}

/// Makes the header, the notices and the layout of what was found, or refuses it.
void opening_reader::tell(finding& found) {
    layout_candidate& winner = found.result.winner;
    sample& records = winner.records;
    const frame& rows = winner.chosen;
    const reporter& report = rules.report;
    const place top = records.start_of(rows.top);
    if (winner.is_ambiguous) {
        const std::size_t rival = winner.rival->top;
        throw report.error(
            fault_kind::header, top,
            concat(in_quotes(records.raw(0)), " (", count_of(records.filled(0), "field"), ") may be a title above ",
                   in_quotes(records.raw(rival)), " (", count_of(records.filled(rival), "field"), "); ",
                   found.result.advice,
                   rows.misfits() == 0 ? "; if not, " + report.set("skip_rows", concat(top.line - 1)) : ""));
    }
    if (found.names && found.names->failure()) std::rethrow_exception(found.names->failure());
    frame named;
    named.table.columns = rows.table.columns;
    const bool is_in_note = found.names && found.names->size() != 0;
    header = is_in_note ? name_fields(*found.names, named, *table_) : name_fields(records, rows, *table_);

    std::vector<std::string> notices;
    const auto notice = [&](place where, std::string_view what) { notices.push_back(report.at(where, what)); };
    const bool is_dump = rules.grammar.dump != dump_kind::none;
    const bool is_guess = !request_.header.has_value() && !is_in_note && !rows.has_given_names;
    if (found.notes.mark != skipped_notes_.mark) {
        notice(found.notes.last->at,
               concat("took the ", count_of(found.notes.comments, "line"), " up to here for comments",
                      is_in_note ? concat(", with the header on line ", header->start.line) : "", "; ",
                      report.option("skip_rows"), " turns that off"));
    }
    if (rows.top != 0) {
        notice(records.start_of(0), concat("skipped the title ", in_quotes(records.raw(0)), " and took line ", top.line,
                                           rows.has_header ? " as the header; " : " as the first row; ",
                                           report.option("skip_rows"), " chooses another"));
    }
    if (is_guess && rows.has_header &&
        (is_dump || rows.top_is == top_row::numbers ||
         (records.values(rows.top) != 0 && rows.top_is == top_row::untold)))
        notice(top, concat("took ", in_quotes(records.raw(rows.top)), " as the header; if it is data, ",
                           report.disable("header")));
    if (is_guess && !rows.has_header && !is_dump && table_->schema.empty())
        notice(top, concat(in_quotes(records.raw(rows.top)),
                           " is like the rows below it, so it was kept as data; if it is the header, ",
                           report.enable("header")));
    if (!found.result.notice.empty()) notice(top, found.result.notice);
    if (!found.result.advice.empty() && winner.is_flawless()) notice(top, found.result.advice);
    header->is_plain = rows.has_header && top.line == 1 && notices.empty() && !rows.has_row_names && !is_dump &&
                       header->names.size() == records.width(0) && rows.top_is != top_row::data;
    header->notices.insert(header->notices.begin(), notices.begin(), notices.end());

    rules.table.columns = header->names.size();
    rules.table.starts_with_value = rows.table.starts_with_value;
    rules.table.note_mark = rows.table.note_mark;
    rules.table.most_rows_fit = rows.misfits() <= 1 || rows.misfits() < rows.fitting;
    // A row may well be the same as a header of numbers, or as the name of a single column of words.
    if (rows.has_header &&
        (rows.top_is == top_row::evident || (rows.top_is == top_row::untold && records.width(rows.top) > 1)))
        rules.table.header = records.raw(rows.top);

    const csv_grammar& grammar = rules.grammar;
    layout.set("delimiter", grammar.splits_at_blanks ? "whitespace" : std::string{grammar.delimiter_text()});
    if (!grammar.has_quotes() && !is_dump) layout.set("quoting", "none");
    if (grammar.escapes_in_quotes_only) layout.set("dialect", "spark");
    layout.set("skip_rows", concat(rows.has_header || is_in_note || rows.top != 0 || found.notes.comments != 0
                                       ? header->start.line - 1
                                       : table_->skip_rows.value_or(0)));
    layout.set("header", rows.has_header || is_in_note ? "true" : "false");
    layout.set(input_layout::names, is_in_note ? "note" : rows.has_row_names ? "row_names" : "row");
    if (!rows.table.note_mark.empty()) layout.set(input_layout::notes, rows.table.note_mark);
}

} // namespace millrace::detail
