#include "text/ascii.hpp"
#include "text/messages.hpp"

#include <millrace/parse/detail/named_options.hpp>

#include <numeric>

namespace millrace::detail {
namespace {

/// What pandas, Polars, DuckDB and Python's csv module call our options.
constexpr std::pair<std::string_view, std::string_view> foreign_option_names[] = {
    {"sep", "delimiter"},          {"separator", "delimiter"},    {"delim", "delimiter"},
    {"quotechar", "quote"},        {"quote_char", "quote"},       {"escapechar", "escape"},
    {"comment_prefix", "comment"}, {"nrows", "max_rows"},         {"n_rows", "max_rows"},
    {"usecols", "columns"},        {"dtype", "schema"},           {"dtypes", "schema"},
    {"types", "schema"},           {"names", "schema"},           {"schema_overrides", "schema"},
    {"na_values", "null_words"},   {"null_values", "null_words"}, {"nullstr", "null_words"},
    {"has_header", "header"},      {"on_bad_lines", "on_error"},  {"ignore_errors", "on_error"},
    {"null_padding", "ragged"},    {"n_threads", "threads"},      {"filename", "path_column"},
};

/// The fewest insertions, deletions and replacements that make one name the other.
std::size_t edits_between(std::string_view from, std::string_view to) {
    const auto plain = [](char letter) { return letter == '-' ? '_' : to_lower(letter); };
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 0; at < to.size(); ++at) {
            const std::size_t replaced = diagonal + (plain(letter) == plain(to[at]) ? 0 : 1);
            diagonal = row[at + 1];
            row[at + 1] = std::min({replaced, diagonal + 1, row[at] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string_view nearest_name(std::string_view wrong, std::span<const std::string_view> candidates) {
    std::string_view nearest;
    std::size_t fewest = std::min<std::size_t>((wrong.size() + 1) / 3, 3) + 1;
    for (const std::string_view candidate : candidates) {
        const std::size_t edits = edits_between(wrong, candidate);
        if (edits >= fewest) continue;
        fewest = edits;
        nearest = candidate;
    }
    return nearest;
}

std::string_view suggest_read_option(std::string_view wrong, std::span<const std::string_view> others) {
    std::vector<std::string_view> candidates{others.begin(), others.end()};
    for (const auto table : {named_read_options(), named_table_options()}) {
        for (const named_option& option : table) candidates.push_back(option.name);
    }
    for (const auto& [foreign, ours] : foreign_option_names) candidates.push_back(foreign);
    const std::string_view nearest = nearest_name(wrong, candidates);
    for (const auto& [foreign, ours] : foreign_option_names) {
        if (foreign == nearest) return ours;
    }
    return nearest;
}

const named_option& find_read_option(std::string_view name) {
    for (const auto table : {named_read_options(), named_table_options()}) {
        for (const named_option& option : table) {
            if (option.name == name || (!name.empty() && option.alias == name)) return option;
        }
    }
    const std::string_view meant = suggest_read_option(name);
    throw usage_error{
        concat("there is no option ", in_quotes(name), meant.empty() ? "" : concat("; did you mean ", meant, '?'))};
}

} // namespace millrace::detail
