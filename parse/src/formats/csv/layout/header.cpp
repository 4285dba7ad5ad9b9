#include "formats/csv/layout/header.hpp"

#include "formats/csv/convert/name_index.hpp"
#include "text/ascii.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <unordered_set>

namespace millrace::detail {
namespace {

/// Returns the N of "column_N", or zero for any other name.
std::size_t number_in_name(std::string_view name) {
    constexpr std::string_view prefix = "column_";
    if (!equal_but_for_case(name.substr(0, prefix.size()), prefix)) return 0;
    return parse_as<std::uint32_t>(name.substr(prefix.size())).value_or(0);
}

std::vector<std::string> names_from_schema(const table_options& options, std::size_t first_row_width) {
    std::vector<std::string> names;
    for (const field& given : options.schema) names.push_back(given.name);
    if (schema_lists_columns(options)) return names;
    // A first row that is short must not hide a column that the schema calls by number.
    std::size_t width = first_row_width;
    for (const std::string& name : names) {
        if ((options.ragged || options.on_error != on_error::fail) && number_in_name(name) <= names.size())
            width = std::max(width, number_in_name(name));
    }
    return std::vector<std::string>(width);
}

/// Returns the fields that were renamed. A name that is written in the header is never given to another column.
std::vector<std::size_t> rename_empty_and_repeated(std::vector<std::string>& names) {
    std::unordered_set<std::string> taken{names.begin(), names.end()};
    std::unordered_map<std::string, std::size_t> uses;
    std::vector<std::size_t> renamed;
    for (std::size_t field = 0; field < names.size(); ++field) {
        if (!names[field].empty() && ++uses[names[field]] == 1) continue;
        const std::string base = names[field].empty() ? concat("column_", field + 1) : names[field];
        std::size_t& number = uses[base];
        number = std::max<std::size_t>(number, 1);
        names[field] = number == 1 ? base : concat(base, '_', number);
        while (!taken.insert(names[field]).second) names[field] = concat(base, '_', ++number);
        renamed.push_back(field);
    }
    return renamed;
}

} // namespace

table_header name_fields(sample& records, const frame& found, const table_options& options) {
    const reporter& report = records.report();
    table_header made;
    made.start = records.start_of(found.top);
    const auto notice = [&](std::string_view what) { made.notices.push_back(report.at(made.start, what)); };
    const std::size_t width = records.width(found.top);
    made.names = found.has_header ? records.cells(found.top) : names_from_schema(options, width);
    if (made.names.size() > options.max_columns) {
        throw report.error(fault_kind::limit, made.start,
                           concat("the table has ", made.names.size(), " columns, more than ", options.max_columns,
                                  "; raise ", report.option("max_columns")));
    }
    if (found.has_row_names) {
        std::string name = "column_1";
        while (std::ranges::find(made.names, name) != made.names.end()) name += "_1";
        notice(
            concat("the header is one cell short, so the first column holds row names; it is now ", in_quotes(name)));
        made.names.insert(made.names.begin(), std::move(name));
    }
    if (found.has_header) made.names.resize(found.table.columns);
    const std::vector<std::size_t> renamed = rename_empty_and_repeated(made.names);
    if (found.has_header && !renamed.empty()) {
        notice(concat("renamed ", count_of(renamed.size(), "column"), " with an empty or repeated name; field ",
                      renamed[0] + 1, " is now ", in_quotes(made.names[renamed[0]])));
    }
    const bool is_listed = !found.has_header && (schema_lists_columns(options) || made.names.size() != width);
    made.width_source = is_listed
                            ? std::string{schema_as_width_source}
                            : concat(found.has_header ? "the header" : "the first row", " on line ", made.start.line);
    return made;
}

bool schema_lists_columns(const table_options& options) {
    return std::ranges::any_of(options.schema, [](const field& given) { return number_in_name(given.name) == 0; });
}

bool options_give_all_types(const table_header& header, const table_options& options) {
    if (options.schema.empty() || !options.date_format.empty()) return false;
    const name_index index{header.names};
    std::unordered_set<std::optional<std::size_t>> typed;
    for (const field& given : options.schema) typed.insert(index.find(given.name));
    const auto has_type = [&](const std::string& name) { return typed.contains(index.find(name)); };
    return !typed.contains(std::nullopt) &&
           std::ranges::all_of(options.columns.empty() ? header.names : options.columns, has_type);
}

} // namespace millrace::detail
