#include "formats/csv/layout/opening.hpp"

#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

layout_query query_for(const read_options& options, text_rules rules, char decimal) {
    const csv_grammar& grammar = rules.grammar;
    std::string marks = grammar.is_lines() || grammar.dump != dump_kind::none || options.delimiter ? ""
                        : decimal == ','                                                           ? ";,\t|"
                                                                                                   : ",\t;|";
    std::erase_if(marks, [&](char mark) { return !can_delimit(grammar, mark); });
    return {std::move(rules), std::move(marks), options.quoting == quoting::automatic};
}

} // namespace

opening_reader::opening_reader(const read_options& options, const reporter& report, text_kind kind)
    : options_{options}, query_{query_for(options, rules_for(options, report, kind), '.')},
      may_have_sep_line_{!query_.delimiters.empty()} {
    skipped_notes_.mark = query_.rules.grammar.comment;
}

opening_reader::opening_reader(const plan_request& request)
    : options_{request.options}, table_{&request.options},
      query_{query_for(options_, rules_for(*table_, request.report), table_->decimal)} {
    const bool is_dump = query_.rules.grammar.dump != dump_kind::none;
    may_have_sep_line_ = !is_dump;
    skipped_notes_.mark = query_.rules.grammar.comment;
    if (request.live && !table_->schema.empty()) window_lines_ = 1; // More lines may be long in coming.
    frame_request& frame = query_.frame;
    frame.header = table_->header;
    if (table_->skip_after_header != 0 && !is_dump) frame.header = table_->header.value_or(true);
    frame.may_skip_title = !table_->skip_rows && table_->header && !is_dump;
    frame.ragged = table_->ragged;
    frame.skip_after_header = table_->skip_after_header;
    if (!table_->header && schema_lists_columns(*table_)) frame.listed_columns = table_->schema.size();
    frame.names = table_->columns;
    for (const field& given : table_->schema) frame.names.push_back(given.name);
    if (request.layout == nullptr) {
        const auto is_marked = [](const std::string& name) { return name.starts_with('#'); };
        if (std::ranges::any_of(frame.names, is_marked)) may_find_mark_ = false;
    } else if (const std::string_view names = request.layout->find(input_layout::names); !names.empty()) {
        frame.has_row_names = names == "row_names";
        query_.has_names_in_note = names == "note";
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
    if (!query_.delimiters.empty() && can_delimit(query_.rules.grammar, text[4])) {
        query_.rules.grammar.delimiter = text[4];
        query_.delimiters.clear();
    }
    start.skip(line->text.size());
    return true;
}

bool opening_reader::advance(preview& start) {
    if (is_done_) return true;
    if ((may_have_sep_line_ && !read_sep_line(start)) || !start.skip_lines(options_.skip_rows.value_or(0)))
        return false;
    rules = query_.rules;
    if (table_ == nullptr && query_.delimiters.empty() && !rules.grammar.returns_are_text) return true;
    const bool keeps_first_rows =
        rules.grammar.dump != dump_kind::none || (table_ != nullptr && table_->keep_empty_rows && !table_->header);
    while (const auto window = start.look(window_lines_, window_bytes_)) {
        leading_notes notes = skipped_notes_;
        if (!keeps_first_rows) notes.read(*window, rules, may_find_mark_);
        // Empty lines and known comments say nothing about the layout, so any number of them can be skipped.
        if (notes.bytes != 0 && !window->whole && !notes.is_mark_found) {
            start.skip(std::exchange(notes.bytes, 0));
            skipped_notes_ = std::move(notes);
            continue;
        }
        // Lines that were only guessed to be comments may yet be rows, so they stay in the window. They must not fill
        // the window.
        const bool is_full_of_notes = !window->whole && window_lines_ < sample_lines &&
                                      (notes.lines == window_lines_ || notes.lines > usual_window_lines / 2);
        layout_finding found = search_under_notes(*window, std::move(notes), skipped_notes_, query_);
        const sample& records = found.winner.records;
        if (!is_full_of_notes && is_settled(found, *window)) {
            accept(found, *window, start);
            return is_done_ = true;
        }
        // Even blank rows that should be kept are dropped in the end, so that the window cannot grow without bound.
        const bool may_drop = !keeps_first_rows || window_lines_ > 64 * sample_lines;
        if (records.size() == 0 && records.covered_bytes() != 0 && found.notes.bytes == 0 && may_drop) {
            blank_rows += records.blank_rows();
            start.skip(records.covered_bytes());
        } else {
            widen_window(records, *window);
        }
    }
    return false;
}

// The window grows a line at a time at first, or a slow stream would be asked for more than is needed.
void opening_reader::widen_window(const sample& records, const text_prefix& window) noexcept {
    if (window.text.size() == window_bytes_ && records.size() < 3) {
        window_bytes_ *= 2;
    } else if (window_lines_ < usual_window_lines) {
        window_lines_ = window_lines_ < 16 && records.size() < 2 ? window_lines_ + 1 : usual_window_lines;
    } else {
        window_lines_ = std::max(2 * window_lines_, sample_lines);
    }
}

bool opening_reader::is_settled(const layout_finding& found, const text_prefix& window) const {
    const sample& records = found.winner.records;
    const frame& rows = found.winner.chosen;
    if (records.is_whole_input() || records.failure()) return true;
    if (records.size() == 0) return table_ == nullptr && (records.covered_bytes() == 0 || query_.delimiters.empty());
    if (table_ == nullptr || window_bytes_ >= 64 * sample_bytes || window_lines_ > 64 * sample_lines) return true;
    if (window_lines_ < usual_window_lines) {
        if (rows.has_header)
            return rows.has_given_names && records.size() > 1 && records.width(1) <= rows.table.columns;
        return records.width(0) == table_->schema.size() ||
               (query_.delimiters.empty() && query_.frame.listed_columns != 0);
    }
    // Where anything is unusual, all the rows that types are inferred from are searched.
    const bool is_usual = found.winner.is_flawless() && rows.table.columns >= records.width(rows.top) &&
                          2 * records.covered_bytes() > window.text.size();
    return records.size() > 2 && (is_usual || window_lines_ >= sample_lines);
}

void opening_reader::accept(layout_finding& found, const text_prefix& window, preview& start) {
    sample& records = found.winner.records;
    const frame& rows = found.winner.chosen;
    rules.grammar = records.grammar();
    if (table_ != nullptr) rules.table = rows.table;
    if (!found.winner.is_flawless()) rules.table.advice = found.advice;
    if (table_ == nullptr) return;
    blank_rows += found.notes.empty_lines;
    if (records.size() == 0) return start.skip(found.notes.bytes);

    found.refuse_faults(window);
    header =
        found.names ? name_fields(*found.names, {.table = rows.table}, *table_) : name_fields(records, rows, *table_);
    const std::vector<std::string> notices = found.notices(!query_.frame.header.has_value() && !rows.has_given_names &&
                                                           (rows.has_header || table_->schema.empty()));
    header->notices.insert(header->notices.begin(), notices.begin(), notices.end());
    layout = found.to_layout(*table_, header->start.line);
    rules.table.columns = header->names.size();
    rules.table.most_rows_fit = rows.misfits() <= 1 || rows.misfits() < rows.fitting;
    // A data row may well equal a header of numbers, or the name of a single column of words, so repeats of such a
    // header are not dropped.
    if (rows.has_header &&
        (rows.top_is == top_row::evident || (rows.top_is == top_row::untold && records.width(rows.top) > 1)))
        rules.table.header = records.raw(rows.top);
    if (!rows.has_header && rows.top == 0) return start.skip(found.notes.bytes);

    text_prefix above = found.notes.rest_of(window);
    above.text = above.text.substr(0, header->start.offset - above.origin.at.offset);
    if (!above.text.empty())
        blank_rows += sample{above, {rules.grammar, {}, above.text.size(), 0, invalid_text::passes}}.blank_rows();
    const std::size_t skipped =
        (rows.has_header ? records.end_of(rows.top).offset + 1 : header->start.offset) - window.origin.at.offset;
    // A header without a line end had one appended, which the input does not hold. Such a header is not plain.
    header->is_plain = header->start.line == 1 && notices.empty() && !rules.table.header.empty() &&
                       !rows.has_row_names && header->names.size() == records.width(0) && skipped < window.text.size();
    if (header->is_plain) first_line = window.text.substr(0, skipped);
    start.skip(skipped);
}

} // namespace millrace::detail
