#include "formats/jsonl/opening.hpp"

#include "formats/jsonl/layout/row_arrays.hpp"
#include "text/lines.hpp"

#include <millrace/parse/text/split.hpp>
#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {
namespace {

struct first_json_line {
    std::string_view text;    ///< Starts at the line's first non-blank byte. Empty if there is no such line.
    std::size_t end = 0;      ///< The offset of the line's end in the preview.
    std::uint64_t number = 0; ///< The line's number in the preview.
};

/// Asks for one line after another, since more may not come for a while. A long line is cut.
std::optional<first_json_line> find_first_json_line(const table_options& options, preview& start,
                                                    std::uint64_t skipped) {
    constexpr std::uint64_t most_empty_lines = 256;
    std::size_t passed = 0;
    for (std::uint64_t lines = std::max<std::uint64_t>(skipped, 1); lines <= skipped + most_empty_lines; ++lines) {
        const std::optional<text_prefix> seen = start.look(lines, most_json_start_bytes);
        if (!seen) return std::nullopt;
        const std::string_view line =
            strip_left(seen->text.substr(std::exchange(passed, seen->text.size())), " \t\r\n");
        const bool is_comment = options.comment && line.starts_with(options.comment.text());
        if (lines > skipped && !line.empty() && !is_comment) return first_json_line{line, passed, lines};
        if (seen->whole || passed == most_json_start_bytes) break;
    }
    return first_json_line{};
}

/// Returns whether the line ends with a CR that no LF follows, not even after a second CR.
std::optional<bool> ends_with_lone_cr(const first_json_line& line, preview& start) {
    if (!line.text.ends_with('\r')) return false;
    for (std::size_t more = 1; more <= 2; ++more) {
        const std::optional<text_prefix> seen = start.look(unlimited, line.end + more);
        if (!seen) return std::nullopt;
        if (seen->text.ends_with('\n')) return false;
        if (!seen->text.ends_with('\r')) break;
    }
    return true;
}

/// Holds as much of an input's first value as has been looked at.
class first_json_value {
public:
    first_json_value(const first_json_line& line, preview& start) noexcept
        : start_{start}, begin_{line.end - line.text.size()}, lines_{line.number}, first_line_{line.number} {}

    /// Looks at a growing prefix until `is_enough` holds or there is no more to see. Returns false if a look failed.
    template <std::predicate Test>
    bool look_until(Test is_enough) {
        constexpr std::size_t most_bytes = std::size_t{1} << 20U;
        // Up to this count, lines are requested one at a time, since the next line may be slow to arrive.
        constexpr std::uint64_t few_lines = 64;
        while (text.empty() || (!is_enough() && !is_whole && begin_ + text.size() < most_bytes)) {
            if (begin_ + text.size() == bytes_) {
                bytes_ = most_bytes;
            } else if (!text.empty()) {
                lines_ += lines_ - first_line_ < few_lines ? 1 : lines_;
            }
            const std::optional<text_prefix> seen = start_.look(lines_, bytes_);
            if (!seen) return false;
            text = seen->text.substr(begin_);
            is_whole = seen->whole;
            fault = parser.parse_first(text, text.size());
            if (fault) parser.close_open_values();
        }
        return true;
    }

    /// Where the text was cut, a fault near its end may be no more than the start of a long token.
    [[nodiscard]] bool is_unfinished() const noexcept {
        constexpr std::size_t longest_token_start = 12;
        return fault && !is_whole && fault->at + (is_line_end(text.back()) ? 0 : longest_token_start) >= text.size();
    }
    [[nodiscard]] std::uint64_t lines_above() const noexcept { return first_line_ - 1; }
    [[nodiscard]] bool is_container() const noexcept { return text[0] == '{' || text[0] == '['; }
    [[nodiscard]] char first_inside() const noexcept {
        return text[std::min(text.find_first_not_of(" \t\r\n", 1), text.size() - 1)];
    }
    /// Returns the text after the value, or an empty text if the value is invalid.
    [[nodiscard]] std::string_view rest() const noexcept {
        return fault ? "" : strip_left(text.substr(parser.root().end), " \t\r\n");
    }
    [[nodiscard]] bool spans_lines() const noexcept {
        return strip_right(text.substr(0, fault ? fault->at : parser.root().end)).find_first_of("\r\n") !=
               std::string_view::npos;
    }

    struct later_line {
        std::uint64_t lines_before = 0;
        bool is_row = false; ///< If false, the line starts an array of rows.
        bool is_array = false;
    };

    /// Finds the next line at whose left margin JSON starts. This is used when the first line is broken.
    [[nodiscard]] std::optional<later_line> find_later_start() const {
        std::uint64_t lines = 0;
        for (const std::string_view whole : split(text, text.find('\n') != std::string_view::npos ? '\n' : '\r')) {
            const std::string_view line = strip_right(whole);
            if (lines++ == 0 || (!line.starts_with('{') && !line.starts_with('['))) continue;
            const bool opens_rows = line == "[" || (line[0] == '[' && strip_left(line.substr(1)).starts_with('{'));
            const bool is_start = opens_rows || line == "{" ? !is_container() : !json_parser{}.parse(line, line.size());
            if (is_start) return later_line{lines - 1, !opens_rows, line[0] == '['};
        }
        return std::nullopt;
    }

    std::string_view text;
    bool is_whole = false;
    json_parser parser;
    std::optional<json_fault> fault;

private:
    preview& start_;
    std::size_t begin_;
    std::uint64_t lines_;
    std::uint64_t first_line_;
    std::size_t bytes_ = most_json_start_bytes;
};

/// Returns advice that names the largest array of objects or of arrays in the first value.
std::string advise_rows_at(const first_json_value& first, const reporter& report) {
    for (const row_array& each : first.is_container() ? find_row_arrays(first.parser) : std::vector<row_array>{}) {
        if (each.first_item == json_kind::object || (each.first_item == json_kind::array && first.text[0] == '{'))
            return concat("if the rows are the items of ", in_quotes(each.path), ", ",
                          report.set("rows_at", reporter::literal(each.path)));
    }
    return {};
}

bool find_layout_under_path(first_json_value& first, json_syntax& syntax, const reporter& report) {
    std::optional<json_kind> first_item;
    const auto shows_first_item = [&] {
        for (const row_array& each : first.is_container() ? find_row_arrays(first.parser) : std::vector<row_array>{}) {
            if (each.path == syntax.rows_at) first_item = each.first_item;
        }
        return first_item || !first.is_unfinished();
    };
    if (!first.look_until(shows_first_item)) return false;
    syntax.takes_any_value = first_item != json_kind::object;
    syntax.advice = advise_rows_at(first, report);
    return true;
}

/// An array is a row only if it ends early, and is followed by another value or is in a file of lines.
bool find_layout_of_values(first_json_value& first, json_syntax& syntax, const table_options& options,
                           const reporter& report) {
    const auto holds_objects = [&] { return first.text[0] == '[' && first.first_inside() == '{'; };
    if (!first.look_until([&] { return holds_objects() || !first.is_unfinished(); })) return false;
    const bool is_array = first.text[0] == '[';
    if (holds_objects()) {
        syntax.layout = json_layout::array;
        syntax.advice = advise_rows_at(first, report);
        return true;
    }
    if (first.fault ? !first.is_unfinished()
                    : !first.rest().empty() && first.text[0] != '{' && !first.spans_lines() &&
                          first.rest().find_first_of("[{\"-0123456789") != 0) {
        // The first value is broken. If other lines are good, only its line is lost.
        if (!first.look_until([&] { return first.find_later_start().has_value(); })) return false;
        const auto later = first.find_later_start();
        syntax.has_good_lines = later && later->is_row;
        syntax.takes_any_value = syntax.has_good_lines && later->is_array;
        if (later && !later->is_row) {
            const std::uint64_t skipped = syntax.first_line - 1 + first.lines_above() + later->lines_before;
            throw report.error(fault_kind::syntax, {skipped - later->lines_before + 1},
                               concat(in_quotes(first.text.substr(0, first.text.find_first_of("\r\n"))),
                                      " is not JSON; if that starts on line ", skipped + 1, ", ",
                                      report.set("skip_rows", concat(skipped))));
        }
        if (!syntax.has_good_lines && first.is_container() && (is_array || first.spans_lines()))
            syntax.layout = is_array ? json_layout::array : json_layout::sequence;
        return true;
    }
    syntax.takes_any_value = first.text[0] != '{';
    const bool has_long_line = first.text.find_first_of("\r\n") == std::string_view::npos && !first.is_whole;
    if (first.is_container() && (first.spans_lines() || has_long_line) && options.skip_footer == 0)
        syntax.layout = json_layout::sequence;
    syntax.advice = is_array ? "" : advise_rows_at(first, report);
    const bool is_named_lines =
        report.input_name.find(".jsonl") != std::string::npos || report.input_name.find(".ndjson") != std::string::npos;
    const bool asks_if_alone = is_array ? !is_named_lines || first.spans_lines()
                                        : !syntax.advice.empty() && options.schema.empty() && options.columns.empty();
    if (asks_if_alone && !first.look_until([&] { return first.fault || !first.rest().empty(); })) return false;
    const bool is_alone = asks_if_alone && first.rest().empty();
    if (is_array && (is_alone || first.fault || first.first_inside() == ']')) syntax.layout = json_layout::array;
    if (!is_array && is_alone)
        syntax.notice = report.at({syntax.first_line}, "the whole object is one row; " + syntax.advice);
    return true;
}

constexpr std::array<std::string_view, 3> json_layout_names{"lines", "array", "sequence"};

} // namespace

std::optional<json_syntax> find_json_syntax(const table_options& options, const reporter& report, preview& start,
                                            const input_layout* given) {
    if (!start.skip_lines(options.skip_rows.value_or(0))) return std::nullopt;
    if (start.origin().byte_before == '\r') {
        const std::optional<text_prefix> next = start.look(unlimited, 1);
        if (!next) return std::nullopt;
        if (next->text == "\n") start.skip(1);
    }
    const std::optional<first_json_line> line = find_first_json_line(options, start, 0);
    if (!line) return std::nullopt;

    json_syntax syntax;
    syntax.rejects_bad_rows = options.on_error != on_error::fail;
    syntax.rows_at = options.rows_at;
    syntax.comment = options.comment.text();
    syntax.footer_records = options.skip_footer;
    syntax.max_record_bytes = options.max_record_bytes;
    syntax.max_depth = options.max_depth;
    syntax.first_line = start.origin().at.line;
    syntax.first_offset = start.origin().at.offset;
    if (!syntax.rows_at.empty()) syntax.layout = json_layout::array;

    first_json_value first{*line, start};
    const auto* const named =
        std::ranges::find(json_layout_names, given != nullptr ? given->find(input_layout::json_values) : "");
    if (named != json_layout_names.end() && !given->find(input_layout::json_rows).empty()) {
        if (syntax.rows_at.empty()) syntax.layout = static_cast<json_layout>(named - json_layout_names.begin());
        syntax.takes_any_value = given->find(input_layout::json_rows) == "any";
    } else if (!line->text.empty() && !(syntax.rows_at.empty() ? find_layout_of_values(first, syntax, options, report)
                                                               : find_layout_under_path(first, syntax, report))) {
        return std::nullopt;
    }
    const std::optional<bool> has_lone_cr = ends_with_lone_cr(*line, start);
    if (!has_lone_cr) return std::nullopt;
    if (*has_lone_cr) syntax.line_end = '\r';
    if (syntax.layout != json_layout::lines && options.skip_footer != 0)
        throw usage_error{concat(report.option("skip_footer"), " needs one JSON value on each line, which ",
                                 report.input_name, " does not have")};
    return syntax;
}

input_layout layout_of_json(const json_syntax& syntax, const table_options& options) {
    input_layout found{options};
    found.set("format", "jsonl");
    found.set(input_layout::json_values, std::string{json_layout_names[static_cast<std::size_t>(syntax.layout)]});
    found.set(input_layout::json_rows, syntax.takes_any_value ? "any" : "objects");
    return found;
}

std::optional<bool> starts_as_json(const table_options& options, preview& start) {
    const std::optional<first_json_line> line = find_first_json_line(options, start, options.skip_rows.value_or(0));
    if (!line) return std::nullopt;
    if (!line->text.starts_with('{') && !line->text.starts_with('[')) return false;
    first_json_value first{*line, start};
    // No header of a table starts with a key and its colon, so a fault after the colon is a fault in JSON.
    const auto has_key = [&] {
        const std::string_view valid = first.text.substr(0, first.fault->at);
        return valid.find('{') < valid.find(':') && valid.find(':') != std::string_view::npos;
    };
    if (!first.look_until([&] { return !first.is_unfinished() || has_key(); })) return std::nullopt;
    if (first.fault) return has_key() || first.is_unfinished();
    // A delimiter after the value makes it a table's first cell.
    const std::string_view rest = strip_left(first.text.substr(first.parser.root().end), " ");
    return rest.find_first_of(",;|\t") != 0 || first.rest().empty() || first.rest().starts_with('{') ||
           (first.text[0] == '{' && strip_left(rest.substr(1), " ").find_first_of("{\r\n") == 0);
}

} // namespace millrace::detail
