#include "bindings/option_values.hpp"
#include "text/ascii.hpp"

#include <array>

namespace millrace::detail {
namespace {

constexpr std::string_view written_format_names = "automatic|csv|jsonl";
constexpr std::string_view compression_names = "automatic|none|gzip|zstd|xz|bzip2";

int as_level(const std::string& text) {
    if (const auto level = parse_as<int>(text)) return *level;
    throw wrong_value{"a whole number"};
}

std::string as_line_end(const std::string& text) {
    if (equal_but_for_case(text, "lf") || text == "\n" || text == "\\n") return "\n";
    if (equal_but_for_case(text, "crlf") || text == "\r\n" || text == "\\r\\n") return "\r\n";
    throw wrong_value{"lf or crlf"};
}

// clang-format off
constexpr auto for_writers = std::to_array<named_write_option>({
    {"format", takes::choice, written_format_names, "Default: by the output's name, or else csv; for segments, jsonl",
     [](auto& to, auto& text) { choose(to.format, written_format_names, text); }},
    {"compression", takes::choice, compression_names, "Default: by the output's name",
     [](auto& to, auto& text) { choose(to.compression, compression_names, text); }},
    {"level", takes::count, "N", "Of the compression (default: a fast one)",
     [](auto& to, auto& text) { to.level = as_level(text); }},
    {"delimiter", takes::text, "TEXT", "Default: a comma; tab for .tsv; ; with a decimal comma",
     [](auto& to, auto& text) { to.delimiter = as_mark(text); }},
    {"header", takes::boolean, "", "Write no names",
     [](auto& to, auto& text) { to.header = as_bool(text); }, use::on_by_default},
    {"quote_all", takes::boolean, "", "Quote every field but a null",
     [](auto& to, auto& text) { to.quote_all = as_bool(text); }, use::off_by_default},
    {"null_word", takes::text, "WORD", "How a null is written (default: as nothing)",
     [](auto& to, auto& text) { to.null_word = text; }},
    {"decimal", takes::text, ".|,", "The decimal mark that is written",
     [](auto& to, auto& text) { to.decimal = as_character(text); }},
    {"line_end", takes::text, "lf|crlf", "Default: lf",
     [](auto& to, auto& text) { to.line_end = as_line_end(text); }},
    {"for_spreadsheet", takes::boolean, "", "Add a BOM, CRLF, and ' before text that would run",
     [](auto& to, auto& text) { to.for_spreadsheet = as_bool(text); }, use::off_by_default},
    {"flatten", takes::boolean, "", "Make each nested member a column, such as user.id",
     [](auto& to, auto& text) { to.flatten = as_bool(text); }, use::off_by_default},
    {"append", takes::boolean, "", "Add rows to the file, after checking its header",
     [](auto& to, auto& text) { to.append = as_bool(text); }, use::off_by_default},
    {"sync", takes::boolean, "", "Do not wait until the data is on the device",
     [](auto& to, auto& text) { to.sync = as_bool(text); }, use::on_by_default},
});
// clang-format on

} // namespace
} // namespace millrace::detail

namespace millrace {

std::span<const named_write_option> named_write_options() noexcept { return detail::for_writers; }

} // namespace millrace
