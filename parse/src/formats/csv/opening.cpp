#include "formats/csv/opening.hpp"

#include "formats/csv/delimiter.hpp"
#include "formats/csv/planner.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t sniffed_lines = 128;
constexpr std::size_t sniffed_bytes = std::size_t{1} << 20U;

void check_marks(const read_options& options, const reporter& report) {
    const std::array<std::pair<const char*, std::optional<char>>, 3> marks{
        {{"delimiter", options.delimiter}, {"escape", options.escape}, {"comment", options.comment}}};
    for (const auto& [name, mark] : marks) {
        if (!mark) continue;
        if (static_cast<unsigned char>(*mark) >= 0x80 || is_line_end(*mark) ||
            (*mark == '"' && options.quoting != quoting::none)) {
            throw usage_error{
                concat(report.option(name), " must be an ASCII character other than a quote or a line end")};
        }
        if (std::ranges::count(marks, mark, [](const auto& each) { return each.second; }) > 1)
            throw usage_error{"the delimiter, the escape and the comment mark must differ"};
    }
}

/// The bytes of the empty lines and comments that `text` starts with.
std::size_t filler_bytes(std::string_view text, const text_rules& rules) noexcept {
    std::size_t filler = 0;
    while (filler < text.size() && (is_line_end(text[filler]) || text[filler] == rules.grammar.comment)) {
        const std::size_t end = text.find_first_of("\r\n", filler);
        if (end == std::string_view::npos || end - filler > rules.max_record_bytes) break;
        filler = end + 1;
    }
    return filler;
}

} // namespace

opening_reader::opening_reader(const read_options& options, const reporter& report, text_kind kind)
    : options_{options},
      rules_{{}, report, std::min(options.max_record_bytes, largest_record_bytes), options.skip_footer},
      wants_delimiter_{kind != text_kind::lines && !options.delimiter}, may_have_sep_line_{wants_delimiter_} {
    check_marks(options, report);
    if (kind != text_kind::lines)
        rules_.grammar = {options.delimiter.value_or(','), options.quoting, options.escape, {}, false};
    rules_.grammar.comment = options.comment;
}

opening_reader::opening_reader(const table_options& options, const reporter& report)
    : opening_reader{options, report, text_kind::records} {
    table_ = &options;
    rules_.grammar.trims = options.trim;
    may_have_sep_line_ = true;
    trusts_schema_ = !options.schema.empty();
}

bool opening_reader::advance(preview& start) {
    if (may_have_sep_line_ && !read_sep_line(start)) return false;
    return start.skip_lines(options_.skip_rows.value_or(0)) && (!wants_delimiter_ || choose_delimiter(start));
}

bool opening_reader::read_sep_line(preview& start) {
    const auto line = start.look(1, 8);
    if (!line) return false;
    may_have_sep_line_ = false;
    if (const auto named = delimiter_from_sep_line(line->text)) {
        start.skip(line->text.size());
        if (std::exchange(wants_delimiter_, false)) rules_.grammar.delimiter = *named;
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
    if (is_short_row || !first_record_settles_plan(records, *table_)) return std::nullopt;
    return rules.grammar.delimiter;
}

bool opening_reader::choose_delimiter(preview& start) {
    std::optional<char> found;
    while (!found) {
        const auto lines = start.look(trusts_schema_ ? 1 : sniffed_lines, sniffed_bytes);
        if (!lines) return false;
        // Empty lines and comments say nothing, however many there are.
        if (const std::size_t filler = filler_bytes(lines->text, rules_); filler != 0 && !lines->whole) {
            start.skip(filler);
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
