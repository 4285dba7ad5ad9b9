#include "formats/jsonl/opening.hpp"

#include "text/json_text.hpp"
#include "text/lines.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {
namespace {

struct first_json_line {
    std::string_view text;    ///< From its first byte that is not a blank. Empty if there is none.
    std::size_t end = 0;      ///< In the preview.
    std::uint64_t number = 0; ///< In the preview too.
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

/// Whether the line ends with a CR that no LF follows, not even after a second CR.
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

/// A log's "[INFO] starting" opens no array.
bool starts_with_log_tag(std::string_view line) noexcept {
    const std::size_t end = line.find_first_of("[]{\"", 1);
    return end != std::string_view::npos && line[end] == ']' && !strip(line.substr(1, end - 1)).empty() &&
           !strip_right(line.substr(end + 1), " \t\r\n").empty();
}

enum class json_extent : std::uint8_t { invalid, unfinished, whole };

/// A line that was cut counts as whole if it is right for as far as that can be told.
json_extent extent_of_json(std::string_view text) {
    const std::optional<json_fault> fault = json_parser{}.parse(text, text.size());
    constexpr std::size_t long_line_bytes = 1024;
    constexpr std::size_t longest_token_start = 12;
    const bool may_be_cut = !is_line_end(text.back()) && text.size() > long_line_bytes;
    if (!fault || (may_be_cut && fault->at + longest_token_start >= text.size())) return json_extent::whole;
    return fault->at >= strip_right(text, " \t\r\n").size() ? json_extent::unfinished : json_extent::invalid;
}

} // namespace

std::optional<json_syntax> find_json_syntax(const table_options& options, const reporter& report, preview& start) {
    if (!start.skip_lines(options.skip_rows.value_or(0))) return std::nullopt;
    if (start.origin().byte_before == '\r') {
        const std::optional<text_prefix> next = start.look(unlimited, 1);
        if (!next) return std::nullopt;
        if (next->text == "\n") start.skip(1);
    }
    const std::optional<first_json_line> line = find_first_json_line(options, start, 0);
    if (!line) return std::nullopt;

    json_syntax syntax;
    if (line->text.starts_with('[') && !starts_with_log_tag(line->text)) syntax.layout = json_layout::array;
    if (strip_right(line->text, " \t\r\n") == "{") syntax.layout = json_layout::sequence;
    const std::optional<bool> has_lone_cr = ends_with_lone_cr(*line, start);
    if (!has_lone_cr) return std::nullopt;
    if (*has_lone_cr) syntax.line_end = '\r';
    if (syntax.layout != json_layout::lines && options.skip_footer != 0)
        throw usage_error{concat(report.option("skip_footer"), " needs one JSON object on each line, which ",
                                 report.input_name, " does not have")};
    syntax.rejects_bad_rows = options.on_error != on_error::fail;
    syntax.comment = options.comment.text();
    syntax.footer_records = options.skip_footer;
    syntax.max_record_bytes = options.max_record_bytes;
    syntax.max_depth = options.max_depth;
    syntax.first_line = start.origin().at.line;
    syntax.first_offset = start.origin().at.offset;
    return syntax;
}

std::optional<json_start> find_json_start(const table_options& options, preview& start) {
    const std::optional<first_json_line> line = find_first_json_line(options, start, options.skip_rows.value_or(0));
    if (!line) return std::nullopt;
    std::string_view text = line->text;
    if (!text.starts_with('{') && !text.starts_with('[')) return json_start::none;
    json_extent extent = extent_of_json(text);
    if (extent == json_extent::whole && text.starts_with('{')) return json_start::object;

    const auto has_key = [&] { return text.find("\":") != std::string_view::npos; };
    if (extent == json_extent::unfinished && !has_key()) {
        // An indented array has its first key on the third line.
        const std::optional<text_prefix> seen = start.look(line->number + 2, most_json_start_bytes);
        if (!seen) return std::nullopt;
        text = seen->text.substr(line->end - line->text.size());
        extent = extent_of_json(text);
    }
    return extent != json_extent::invalid && has_key() ? json_start::other_layout : json_start::none;
}

} // namespace millrace::detail
