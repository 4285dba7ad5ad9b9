#include "text/messages.hpp"

#include <millrace/parse/detail/named_options.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/split.hpp>

namespace millrace::detail {
namespace {

/// Its text says what the option takes.
struct wrong_value : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

char as_character(const std::string& text) {
    if (text == "tab" || text == "\\t") return '\t';
    if (text.size() != 1) throw wrong_value{"one ASCII character, or tab"};
    return text[0];
}

bool as_truth(const std::string& text) {
    if (const auto truth = parse_as<bool>(text)) return *truth;
    throw wrong_value{"true or false"};
}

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

// The enumerators, in order.
constexpr std::string_view quoting_names = "standard|strict|lenient|none";
constexpr std::string_view backend_names = "auto|uring|asio";
constexpr std::string_view policy_names = "fail|skip|null";

template <class Enum>
void choose(Enum& into, std::string_view names, const std::string& text) {
    const auto choices = split(names, '|');
    const auto found = std::ranges::find(choices, text);
    if (found == choices.end()) throw wrong_value{concat("one of ", names)};
    into = static_cast<Enum>(std::ranges::distance(choices.begin(), found));
}

/// Names are separated as in a schema: by commas, and in double quotes if they hold one.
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

using use = named_option::use;

// clang-format off
constexpr named_option for_every_reader[] = {
    {"encoding", "NAME", "Any that iconv knows (default: utf-8)",
     [](auto& to, auto& text) { to.options.encoding = text; }},
    {"delimiter", "CHAR", "Default: found among , ; tab and |",
     [](auto& to, auto& text) { to.options.delimiter = as_character(text); }},
    {"quoting", quoting_names, "How quotes are read",
     [](auto& to, auto& text) { choose(to.options.quoting, quoting_names, text); }},
    {"escape", "CHAR", "Makes the next character plain text",
     [](auto& to, auto& text) { to.options.escape = as_character(text); }},
    {"comment", "CHAR", "Skip lines that start with this",
     [](auto& to, auto& text) { to.options.comment = as_character(text); }},
    {"skip_rows", "N", "Lines to skip at the start",
     [](auto& to, auto& text) { to.options.skip_rows = as_count(text); }},
    {"skip_footer", "N", "Records to drop at the end",
     [](auto& to, auto& text) { to.options.skip_footer = as_count(text); }},
    {"max_rows", "N", "Stop after this many rows",
     [](auto& to, auto& text) { to.options.max_rows = as_count(text); }},
    {"threads", "N", "Default: the CPUs that this process may use",
     [](auto& to, auto& text) { to.runtime.threads = as_count(text, 1, 4096); }},
    {"backend", backend_names, "How I/O is done",
     [](auto& to, auto& text) { choose(to.runtime.backend, backend_names, text); }},
    {"chunk_bytes", "SIZE", "How much is read and parsed at a time",
     [](auto& to, auto& text) { to.options.chunk_bytes = as_bytes(text); }},
    {"memory_bytes", "SIZE", "Budget for reading ahead (default: 256M)",
     [](auto& to, auto& text) { to.options.memory_bytes = as_bytes(text); }},
    {"max_record_bytes", "SIZE", "Longest record (default: 16M)",
     [](auto& to, auto& text) { to.options.max_record_bytes = as_bytes(text); }},
    {"max_zstd_window_bytes", "SIZE", "Largest zstd window (default: 128M)",
     [](auto& to, auto& text) { to.options.max_zstd_window_bytes = as_bytes(text); }},
    {"max_inflated_bytes", "SIZE", "Refuse input that inflates to more",
     [](auto& to, auto& text) { to.options.max_inflated_bytes = as_bytes(text); }},
};

constexpr named_option for_tables[] = {
    {"schema", "NAME:TYPE,...", "Types of some or all columns",
     [](auto& to, auto& text) { add_types(to.options.schema, text); }, use::repeated},
    {"columns", "NAME,...", "Read only these",
     [](auto& to, auto& text) { add_names(to.options.columns, text); }, use::repeated},
    {"required", "NAME,...", "A null in these is a bad value",
     [](auto& to, auto& text) { add_names(to.options.required, text); }, use::repeated},
    {"header", "", "The first row is data",
     [](auto& to, auto& text) { to.options.header = as_truth(text); }, use::on_by_default},
    {"trim", "", "Keep blanks around names and values",
     [](auto& to, auto& text) { to.options.trim = as_truth(text); }, use::on_by_default},
    {"ragged", "", "Pad short rows with nulls",
     [](auto& to, auto& text) { to.options.ragged = as_truth(text); }, use::off_by_default},
    {"decimal", ".|,", "The decimal mark",
     [](auto& to, auto& text) { to.options.decimal = as_character(text); }},
    {"thousands", "MARK", "The mark between groups of digits",
     [](auto& to, auto& text) { to.options.thousands = text; }},
    {"date_format", "[NAME=]FORMAT", "Such as %d/%m/%Y, for all columns or one",
     [](auto& to, auto& text) { add_format(to.options, text); }, use::repeated},
    {"null", "WORD", "Another spelling of null",
     [](auto& to, auto& text) { to.options.null_words.push_back(text); }, use::repeated},
    {"on_error", policy_names, "What to do with a bad row",
     [](auto& to, auto& text) { choose(to.options.on_error, policy_names, text); }},
    {"max_errors", "N", "Fail after this many rejects (default: 1000000)",
     [](auto& to, auto& text) { to.options.max_errors = as_count(text); }},
    {"max_columns", "N", "Most columns (default: 100000)",
     [](auto& to, auto& text) { to.options.max_columns = as_count(text, 1); }},
};
// clang-format on

} // namespace

void named_option::set(read_settings& settings, const std::string& value, std::string_view shown_as) const {
    try {
        assign(settings, value);
    } catch (const wrong_value& wanted) {
        throw usage_error{concat(shown_as, " takes ", wanted.what(), ", not ", in_quotes(value))};
    }
}

std::span<const named_option> named_read_options() noexcept { return for_every_reader; }
std::span<const named_option> named_table_options() noexcept { return for_tables; }

} // namespace millrace::detail
