#include "text/ascii.hpp"
#include "text/messages.hpp"

#include <millrace/parse/named_options.hpp>

#include <numeric>
#include <utility>

namespace millrace {
namespace detail {
namespace {

using foreign_name = std::pair<std::string_view, std::string_view>;

/// What pandas, Polars, DuckDB and Python's csv module call our options.
constexpr foreign_name foreign_read_names[] = {
    {"sep", "delimiter"},          {"separator", "delimiter"},    {"delim", "delimiter"},
    {"quotechar", "quote"},        {"quote_char", "quote"},       {"escapechar", "escape"},
    {"comment_prefix", "comment"}, {"nrows", "max_rows"},         {"n_rows", "max_rows"},
    {"usecols", "columns"},        {"dtype", "schema"},           {"dtypes", "schema"},
    {"types", "schema"},           {"names", "schema"},           {"schema_overrides", "schema"},
    {"na_values", "null_words"},   {"null_values", "null_words"}, {"nullstr", "null_words"},
    {"has_header", "header"},      {"on_bad_lines", "on_error"},  {"ignore_errors", "on_error"},
    {"null_padding", "ragged"},    {"n_threads", "threads"},      {"filename", "path_column"},
    {"null", "null_words"},
};

/// What pandas, Polars and DuckDB call our writing options.
constexpr foreign_name foreign_write_names[] = {
    {"sep", "delimiter"},         {"separator", "delimiter"},      {"include_header", "header"},
    {"mode", "append"},           {"na_rep", "null_word"},         {"null_value", "null_word"},
    {"nullstr", "null_word"},     {"null", "null_word"},           {"quoting", "quote_all"},
    {"quote_style", "quote_all"}, {"line_terminator", "line_end"}, {"compression_level", "level"},
};

/// The fewest insertions, deletions, replacements and swaps of neighbours that make one name the other.
std::size_t edits_between(std::string_view from, std::string_view to) {
    const auto are_alike = [&](std::size_t in_from, std::size_t in_to) {
        const auto plain = [](char letter) { return letter == '-' ? '_' : to_lower(letter); };
        return plain(from[in_from]) == plain(to[in_to]);
    };
    // Each row holds the edit distances from one prefix of `from` to every prefix of `to`.
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    std::vector<std::size_t> above;
    for (std::size_t letter = 0; letter < from.size(); ++letter) {
        const std::vector<std::size_t> two_above = std::exchange(above, row);
        ++row[0];
        for (std::size_t at = 0; at < to.size(); ++at) {
            row[at + 1] = std::min({above[at] + (are_alike(letter, at) ? 0 : 1), above[at + 1] + 1, row[at] + 1});
            if (letter != 0 && at != 0 && are_alike(letter, at - 1) && are_alike(letter - 1, at))
                row[at + 1] = std::min(row[at + 1], two_above[at - 1] + 1);
        }
    }
    return row.back();
}

/// Throws a usage_error that starts with `refusal` if no option has that name.
template <std::movable Settings>
const named_option<Settings>& find_option(std::string_view name, std::string_view refusal,
                                          std::initializer_list<std::span<const named_option<Settings>>> tables,
                                          std::span<const foreign_name> foreign_names) {
    std::vector<std::string_view> candidates;
    for (const auto table : tables) {
        for (const named_option<Settings>& option : table) {
            if (option.name == name) return option;
            candidates.push_back(option.name);
        }
    }
    for (const foreign_name& each : foreign_names) candidates.push_back(each.first);
    std::string_view meant = nearest_name(name, candidates);
    if (const auto foreign = std::ranges::find(foreign_names, meant, &foreign_name::first);
        foreign != foreign_names.end())
        meant = foreign->second;
    throw usage_error{concat(refusal, in_quotes(name), meant.empty() ? "" : concat("; did you mean ", meant, '?'))};
}

} // namespace

void refuse_value(std::string_view option, const wrong_value& wanted, std::string_view given) {
    throw usage_error{concat(option, " takes ", wanted.what(), ", not ", in_quotes(given))};
}

} // namespace detail

std::string_view nearest_name(std::string_view wrong, std::span<const std::string_view> candidates) {
    std::string_view nearest;
    std::size_t fewest = std::min<std::size_t>((wrong.size() + 1) / 3, 3) + 1;
    for (const std::string_view candidate : candidates) {
        const std::size_t edits = detail::edits_between(wrong, candidate);
        if (edits >= fewest) continue;
        fewest = edits;
        nearest = candidate;
    }
    return nearest;
}

const named_read_option& find_read_option(std::string_view name) {
    return detail::find_option(name, "there is no option ", {named_read_options(), named_table_options()},
                               detail::foreign_read_names);
}

const named_write_option& find_write_option(std::string_view name) {
    return detail::find_option(name, "there is no writing option ", {named_write_options()},
                               detail::foreign_write_names);
}

} // namespace millrace
