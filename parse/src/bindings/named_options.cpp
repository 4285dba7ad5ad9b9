#include "bindings/option_values.hpp"

namespace millrace::detail {
namespace {

std::uint64_t as_count(const std::string& text, std::uint64_t least = 0, std::uint64_t most = unlimited) {
    const auto number = parse_as<std::uint64_t>(text);
    if (number && *number >= least && *number <= most) return *number;
    throw wrong_value{concat("a whole number from ", least, most != unlimited ? concat(" to ", most) : "")};
}

std::uint64_t as_bytes(const std::string& text) {
    const std::size_t unit = std::min(text.find_first_not_of("0123456789"), text.size());
    const std::map<std::string, unsigned> shifts{{"", 0},     {"K", 10}, {"KiB", 10}, {"M", 20},
                                                 {"MiB", 20}, {"G", 30}, {"GiB", 30}};
    const auto shift = shifts.find(text.substr(unit));
    const std::uint64_t number = parse_as<std::uint64_t>(text.substr(0, unit)).value_or(0);
    if (number == 0 || shift == shifts.end() || number > unlimited >> shift->second)
        throw wrong_value{"a size such as 4096, 64K, 16M or 1G"};
    return number << shift->second;
}

// Each string lists the enumerators of one enum, in order.
constexpr std::string_view read_format_names = "automatic|csv|jsonl|logfmt";
constexpr std::string_view dialect_names = "standard|postgres|mysql|spark";
constexpr std::string_view infer_names = "proven|plain|none|stated";
constexpr std::string_view quoting_names = "standard|strict|lenient|none|automatic";
constexpr std::string_view backend_names = "auto|uring|asio";
constexpr std::string_view unknown_column_names = "ignore|fail";
constexpr std::string_view policy_names = "fail|skip|null";

/// Names are separated as in a schema: by commas, and in double quotes if they hold a comma.
void add_names(std::vector<std::string>& names, const std::string& list) {
    std::string name;
    bool quoted = false;
    for (std::size_t at = 0; at <= list.size(); ++at) {
        if (at == list.size() || (list[at] == ',' && !quoted)) {
            const bool was_quoted = at != 0 && list[at - 1] == '"';
            names.emplace_back(was_quoted ? name : strip(name));
            name.clear();
        } else if (list[at] == '"' && quoted && list[at + 1] == '"') {
            name += list[at++];
        } else if (list[at] == '"' && (quoted || strip(name).empty())) {
            if (!quoted) name.clear();
            quoted = !quoted;
        } else {
            name += list[at];
        }
    }
}

void add_types(schema& into, const std::string& text) {
    into = schema::from_string(into.empty() ? text : into.to_string() + ',' + text);
}

void add_format(table_options& into, const std::string& text) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos && !into.date_format.empty()) throw wrong_value{"NAME=FORMAT after its first use"};
    (equals == std::string::npos ? into.date_format : into.column_formats[text.substr(0, equals)]) =
        text.substr(equals + 1);
}

void add_column_format(table_options& into, const std::string& text) {
    if (text.find('=') == std::string::npos) throw wrong_value{"NAME=FORMAT"};
    add_format(into, text);
}

// clang-format off
constexpr named_read_option for_every_reader[] = {
    {"format", takes::choice, read_format_names, "Default: by the name, or else by the first line",
     [](auto& to, auto& text) { choose(to.options.format, read_format_names, text); }},
    {"dialect", takes::choice, dialect_names, "Read a database's text dump, or Spark's CSV",
     [](auto& to, auto& text) { choose(to.options.dialect, dialect_names, text); }},
    {"encoding", takes::text, "NAME", "Any that iconv knows, or bytes (default: utf-8)",
     [](auto& to, auto& text) { to.options.encoding = text; }},
    {"delimiter", takes::text, "MARK", "Any text, tab or whitespace (default: found among , ; tab and |)",
     [](auto& to, auto& text) { to.options.delimiter = as_mark(text); }},
    {"quote", takes::text, "CHAR", "Default: the double quote",
     [](auto& to, auto& text) { to.options.quote = as_character(text); }},
    {"quoting", takes::choice, quoting_names, "How quotes are read",
     [](auto& to, auto& text) { choose(to.options.quoting, quoting_names, text); }},
    {"escape", takes::text, "CHAR", "Makes the next character plain text",
     [](auto& to, auto& text) { to.options.escape = as_character(text); }},
    {"comment", takes::text, "MARK", "Skip lines that start with this",
     [](auto& to, auto& text) { to.options.comment = as_mark(text); }},
    {"skip_rows", takes::count, "N", "Lines to skip at the start",
     [](auto& to, auto& text) { to.options.skip_rows = as_count(text); }},
    {"skip_footer", takes::count, "N", "Records to drop at the end",
     [](auto& to, auto& text) { to.options.skip_footer = as_count(text); }},
    {"max_rows", takes::count, "N", "Stop after this many rows",
     [](auto& to, auto& text) { to.options.max_rows = as_count(text); }},
    {"resume", takes::text, "POSITION", "Start after the batch that had this position",
     [](auto& to, auto& text) { to.options.resume = position::from_string(text); }},
    {"threads", takes::count, "N", "Default: the CPUs that this process may use",
     [](auto& to, auto& text) { to.runtime.threads = as_count(text, 1, 4096); }},
    {"backend", takes::choice, backend_names, "How I/O is done",
     [](auto& to, auto& text) { choose(to.runtime.backend, backend_names, text); }},
    {"chunk_bytes", takes::size, "SIZE", "How much is read and parsed at a time",
     [](auto& to, auto& text) { to.options.chunk_bytes = as_bytes(text); }},
    {"memory_bytes", takes::size, "SIZE", "Budget for reading ahead (default: 256M or more)",
     [](auto& to, auto& text) { to.options.memory_bytes = as_bytes(text); }},
    {"max_record_bytes", takes::size, "SIZE", "Longest record (default: 16M)",
     [](auto& to, auto& text) { to.options.max_record_bytes = as_bytes(text); }},
    {"max_zstd_window_bytes", takes::size, "SIZE", "Largest zstd window (default: 128M)",
     [](auto& to, auto& text) { to.options.max_zstd_window_bytes = as_bytes(text); }},
    {"max_inflated_bytes", takes::size, "SIZE", "Refuse input that inflates to more",
     [](auto& to, auto& text) { to.options.max_inflated_bytes = as_bytes(text); }},
};

constexpr named_read_option for_tables[] = {
    {"pattern", takes::text, "PATTERN", "combined, common, or a line such as '{day} [{level}] {message}'",
     [](auto& to, auto& text) { to.options.pattern = text; }},
    {"schema", takes::types, "NAME:TYPE,...", "Types of some or all columns",
     [](auto& to, auto& text) { add_types(to.options.schema, text); }, use::repeated},
    {"columns", takes::names, "NAME,...", "Read only these",
     [](auto& to, auto& text) { add_names(to.options.columns, text); }, use::repeated},
    {"required", takes::names, "NAME,...", "A null in these is a bad value",
     [](auto& to, auto& text) { add_names(to.options.required, text); }, use::repeated},
    {"unknown_columns", takes::choice, unknown_column_names, "fail: refuse a column or key that was not named",
     [](auto& to, auto& text) { choose(to.options.unknown_columns, unknown_column_names, text); }},
    {"path_column", takes::text, "NAME", "Add a column with each row's file",
     [](auto& to, auto& text) { to.options.path_column = text; }},
    {"partitions", takes::boolean, "", "Add no columns for folders such as year=2024",
     [](auto& to, auto& text) { to.options.partitions = as_bool(text); }, use::on_by_default},
    {"rows_at", takes::text, "PATH", "The JSON array that holds the rows, such as result.items",
     [](auto& to, auto& text) { to.options.rows_at = text; }},
    {"header", takes::boolean, "", "Whether the first row has the names (default: found)",
     [](auto& to, auto& text) { to.options.header = as_bool(text); }, use::unset_by_default},
    {"skip_after_header", takes::count, "N", "Records to skip under the header",
     [](auto& to, auto& text) { to.options.skip_after_header = as_count(text); }},
    {"keep_empty_rows", takes::boolean, "", "Keep empty rows, as nulls",
     [](auto& to, auto& text) { to.options.keep_empty_rows = as_bool(text); }, use::off_by_default},
    {"trim", takes::boolean, "", "Keep blanks around names and values",
     [](auto& to, auto& text) { to.options.trim = as_bool(text); }, use::on_by_default},
    {"ragged", takes::boolean, "", "Pad short rows with nulls",
     [](auto& to, auto& text) { to.options.ragged = as_bool(text); }, use::off_by_default},
    {"infer", takes::choice, infer_names, "plain: only ISO dates and plain numbers; none: all text",
     [](auto& to, auto& text) { choose(to.options.infer, infer_names, text); }},
    {"plan", takes::text, "JSON", "Read by this plan, as inspect gives it",
     [](auto& to, auto& text) { to.options.plan = scan_plan::from_json(text); }},
    {"infer_from_all_rows", takes::boolean, "", "Check the types against the whole input first",
     [](auto& to, auto& text) { to.options.infer_from_all_rows = as_bool(text); }, use::off_by_default},
    {"allow_schema_change", takes::boolean, "", "On a stream, widen the columns from a late value on",
     [](auto& to, auto& text) { to.options.allow_schema_change = as_bool(text); }, use::off_by_default},
    {"decimal", takes::text, ".|,", "The decimal mark",
     [](auto& to, auto& text) { to.options.decimal = as_character(text); }},
    {"thousands", takes::text, "MARK", "The mark between groups of digits",
     [](auto& to, auto& text) { to.options.thousands = text; }},
    {"currency", takes::text, "SIGN", "Read amounts such as -$7.50 and ($7.50)",
     [](auto& to, auto& text) { to.options.currency = text; }},
    {"percent", takes::boolean, "", "Read 5% as 0.05",
     [](auto& to, auto& text) { to.options.percent = as_bool(text); }, use::off_by_default},
    {"date_format", takes::text, "[NAME=]FORMAT", "Such as %d/%m/%Y, for all columns or one",
     [](auto& to, auto& text) { add_format(to.options, text); }, use::repeated},
    {"column_formats", takes::formats, "NAME=FORMAT", "The format of the dates in one column",
     [](auto& to, auto& text) { add_column_format(to.options, text); }, use::repeated},
    {"null_words", takes::words, "WORD", "Another word for null",
     [](auto& to, auto& text) { to.options.null_words.push_back(text); }, use::repeated},
    {"on_error", takes::choice, policy_names, "What to do with a bad row",
     [](auto& to, auto& text) { choose(to.options.on_error, policy_names, text); }},
    {"max_errors", takes::count, "N", "Fail after this many rejects (default: 1000000)",
     [](auto& to, auto& text) { to.options.max_errors = as_count(text); }},
    {"max_columns", takes::count, "N", "Most columns (default: 100000)",
     [](auto& to, auto& text) { to.options.max_columns = as_count(text, 1); }},
    {"max_depth", takes::count, "N", "Deepest nesting of JSON (default: 256)",
     [](auto& to, auto& text) { to.options.max_depth = as_count(text, 1); }},
};
// clang-format on

} // namespace
} // namespace millrace::detail

namespace millrace {

std::span<const named_read_option> named_read_options() noexcept { return detail::for_every_reader; }
std::span<const named_read_option> named_table_options() noexcept { return detail::for_tables; }

} // namespace millrace
