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
        if (mark.empty() && may_find_mark && !line.starts_with("# of "))
            mark = line.starts_with('#') ? "#" : line.starts_with("//") ? "//" : "";
        if (line.size() > rules.max_record_bytes || (!line.empty() && (mark.empty() || !line.starts_with(mark)))) break;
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

bool leading_notes::may_be_rows(const text_prefix& text, const text_rules& rules, std::size_t columns) const {
    const sample rows{{text.text.substr(0, bytes), text.origin, true, {}, nullptr}, rules};
    // The last of several comments is left out, since that one may be the header.
    for (std::size_t row = 0; !fields && row < rows.size() && (row == 0 || row + 1 < rows.size()); ++row) {
        const std::string_view after_mark = rows.raw(row).substr(mark.size());
        if (rows.width(row) == columns && !after_mark.empty() && after_mark[0] != ' ' && after_mark[0] != mark[0])
            return true;
    }
    return false;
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
