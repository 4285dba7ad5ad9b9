#include "formats/csv/layout/notes.hpp"

#include "text/ascii.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {

void leading_notes::read(const text_prefix& text, const text_rules& rules, bool may_find_mark) {
    bytes = lines = 0;
    for (std::size_t end = 0; (end = text.text.find_first_of("\r\n", bytes)) != std::string_view::npos;
         bytes = end + 1) {
        std::string_view line = text.text.substr(bytes, end - bytes);
        if (line.empty() && !starts_line_end(end == 0 ? text.origin.byte_before : text.text[end - 1], text.text[end]))
            continue;
        if (line.size() > rules.max_record_bytes) break;
        if (mark.empty() && may_find_mark && !line.starts_with("# of ") &&
            (line.starts_with('#') || line.starts_with("//"))) {
            mark = line[0] == '#' ? "#" : "//";
            is_mark_found = true;
        }
        if (!line.empty() && (mark.empty() || !line.starts_with(mark))) break;
        const place at{text.origin.at.line + lines++, text.origin.at.offset + bytes};
        ++(line.empty() ? empty_lines : comments);
        if (line.empty()) continue;
        line = strip_left(strip_left(line, mark), " ");
        last = {std::string{line}, at};
        if (equal_but_for_case(line.substr(0, 7), "fields:") || line.starts_with("fields\t"))
            fields = {std::string{strip(line.substr(7))}, at};
    }
}

text_prefix leading_notes::rest_of(const text_prefix& text) const {
    text_prefix rest = text;
    rest.text.remove_prefix(bytes);
    if (bytes != 0) rest.origin = {{text.origin.at.line + lines, text.origin.at.offset + bytes}, text.text[bytes - 1]};
    return rest;
}

std::optional<std::size_t> leading_notes::find_row(const text_prefix& text, const sample& below) const {
    if (below.size() == 0) return 0;
    sample rows{text, below.rules()};
    for (std::size_t row = 0; row < rows.size() && rows.start_of(row).offset <= last->at.offset; ++row) {
        const std::string_view after_mark = rows.raw(row).substr(std::min(mark.size(), rows.raw(row).size()));
        if (rows.width(row) != below.width(below.size() / 2) || after_mark.empty() || after_mark[0] == ' ' ||
            after_mark[0] == mark[0])
            continue;
        // The last of several comments may hold the names of the columns.
        if (row == 0 || rows.start_of(row).offset != last->at.offset || rows.values(row) != 0)
            return rows.start_of(row).offset - text.origin.at.offset;
    }
    return std::nullopt;
}

sample leading_notes::split_names(text_rules rules) const {
    const note& names = fields ? *fields : *last;
    const auto holds = [&](char mark_between) { return names.text.find(mark_between) != std::string::npos; };
    rules.grammar.comment.clear();
    if (fields) rules.grammar.use_delimiter(holds('\t') ? "\t" : holds(',') ? "," : "whitespace");
    rules.footer_records = 0;
    return {{names.text, {names.at}, true, {}, nullptr}, rules};
}

} // namespace millrace::detail
