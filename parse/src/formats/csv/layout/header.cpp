#include "formats/csv/layout/header.hpp"

#include "formats/csv/convert/name_index.hpp"
#include "formats/csv/layout/row_names.hpp"
#include "formats/csv/layout/title.hpp"
#include "text/affixes.hpp"
#include "text/ascii.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <unordered_set>

namespace millrace::detail {
namespace {

std::vector<std::string> cells_of(sample& records, std::size_t row) {
    std::vector<std::string> cells;
    for (std::size_t field = 0; field < records.width(row); ++field) {
        const std::string_view text = records.cell(row, field).text;
        cells.emplace_back(records.grammar().trims ? without_blanks(text) : text);
    }
    return cells;
}

/// The N of "column_N", or zero.
std::size_t number_in_name(std::string_view name) {
    constexpr std::string_view prefix = "column_";
    if (!equal_but_for_case(name.substr(0, prefix.size()), prefix)) return 0;
    return parse_as<std::uint32_t>(name.substr(prefix.size())).value_or(0);
}

/// Without a header, a schema lists every column in order, unless it calls them all by number.
bool schema_lists_columns(const table_options& options) {
    return std::ranges::any_of(options.schema, [](const field& given) { return number_in_name(given.name) == 0; });
}

/// A dump has no header, unless its first row has the names that the options use, or is a row of names
/// above a column of numbers or dates.
bool starts_with_header(sample& records, const table_options& options) {
    if (!options.header || records.grammar().dump == dump_kind::none) return options.header;
    if (options.schema.empty() && options.columns.empty()) return has_names_above_values(records);
    const name_index index{cells_of(records, 0)};
    const auto is_there = [&](const std::string& name) { return index.find(name).has_value(); };
    return std::ranges::all_of(options.schema, is_there, &field::name) &&
           std::ranges::all_of(options.columns, is_there);
}

class header_reader {
public:
    header_reader(sample& records, const table_options& options) : records_{records}, options_{options} {}

    table_header read() {
        if (starts_with_header(records_, options_)) {
            take_names_from_row();
        } else {
            take_names_from_schema();
        }
        rename_empty_and_repeated();
        return std::move(out_);
    }

private:
    void notice(std::size_t row, std::string_view what) {
        out_.notices.push_back(records_.report().at(records_.start_of(row), what));
    }

    void check_width(std::size_t width) const {
        if (width <= options_.max_columns) return;
        throw records_.report().error(fault_kind::limit, out_.start,
                                      concat("the table has ", width, " columns, more than ", options_.max_columns,
                                             "; raise ", records_.report().option("max_columns")));
    }

    void take_names_from_schema() {
        out_.start = records_.start_of(0);
        // After the byte order mark of UTF-16, on_error would reject one row and read nonsense from the others.
        const bool is_utf16 = records_.raw(0).starts_with("\xFF\xFE") || records_.raw(0).starts_with("\xFE\xFF");
        if (const auto fault = is_utf16 ? records_.fault(0) : std::nullopt) throw parse_error{*fault};
        const bool is_listed = schema_lists_columns(options_);
        std::size_t width = is_listed ? options_.schema.size() : records_.width(0);
        // A first row that is short must not hide a column that the schema calls by number.
        if (!is_listed && (options_.ragged || options_.on_error != on_error::fail)) {
            for (const field& given : options_.schema) {
                if (number_in_name(given.name) <= options_.schema.size())
                    width = std::max(width, number_in_name(given.name));
            }
        }
        check_width(width);
        out_.names.resize(width);
        if (is_listed) std::ranges::transform(options_.schema, out_.names.begin(), &field::name);
        out_.width_source = is_listed || width != records_.width(0) ? std::string{schema_as_width_source}
                                                                    : concat("the first row on line ", out_.start.line);
    }

    void take_names_from_row() {
        const bool is_dump = records_.grammar().dump != dump_kind::none;
        const bool has_row_names = !is_dump && lacks_cell_for_row_names(records_);
        const bool may_have_title =
            !is_dump && !has_row_names && !options_.skip_rows && !first_rows_settle_plan(records_, options_);
        const std::size_t row = may_have_title ? find_header_row(records_) : 0;
        out_.row = row;
        out_.raw = records_.raw(row);
        out_.start = records_.start_of(row);
        out_.data_offset = records_.end_of(row).offset + 1;
        out_.width_source = concat("the header on line ", out_.start.line);
        check_width(records_.width(row));
        if (const auto fault = records_.fault(row)) throw parse_error{*fault};

        out_.names = cells_of(records_, row);
        out_.names.resize(used_width());
        for (std::size_t field = 0; field < out_.names.size(); ++field)
            out_.looks_like_value.push_back(looks_typed(records_.cell(row, field), records_));
        out_.is_plain = row == 0 && !is_dump && !has_row_names && out_.names.size() == records_.width(0);

        if (row != 0) {
            notice(0, concat("skipped the title ", in_quotes(records_.raw(0)), " and took line ", out_.start.line,
                             " as the header; ", records_.report().option("skip_rows"), " chooses another"));
        }
        if (is_dump && options_.schema.empty() && options_.columns.empty())
            notice(0, doubt_about_header(out_, records_.report()));
        if (has_row_names) add_column_for_row_names();
    }

    void add_column_for_row_names() {
        std::string name = "column_1";
        while (std::ranges::find(out_.names, name) != out_.names.end()) name += "_1";
        notice(0, concat("the header is one cell short, so the first column holds row names; it is now ",
                         in_quotes(name)));
        out_.names.resize(records_.width(0));
        out_.names.insert(out_.names.begin(), name);
        out_.looks_like_value.assign(out_.names.size(), false);
    }

    /// The fields up to the last that has a name, or a value in a row as wide as the header.
    std::size_t used_width() {
        const std::vector<std::string>& cells = out_.names;
        std::size_t used = cells.size();
        while (used > 1 && cells[used - 1].empty()) --used;
        for (std::size_t row = out_.first_data_row(); row < records_.size() && used < cells.size(); ++row) {
            for (std::size_t field = used; field < cells.size() && field < records_.width(row); ++field) {
                if (!records_.cell(row, field).text.empty()) used = field + 1;
            }
        }
        return used;
    }

    // A name that is written in the header is never given to another column.
    void rename_empty_and_repeated() {
        std::vector<std::string>& names = out_.names;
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
        if (renamed.empty() || !out_.row) return;
        notice(*out_.row,
               concat("renamed ", count_of(renamed.size(), "column"), " with an empty or repeated name; field ",
                      renamed[0] + 1, " is now ", in_quotes(names[renamed[0]])));
    }

    sample& records_;
    const table_options& options_;
    table_header out_;
};

} // namespace

table_header read_header(sample& records, const table_options& options) {
    return header_reader{records, options}.read();
}

std::string doubt_about_header(const table_header& header, const reporter& report) {
    return concat("took ", in_quotes(header.raw), " as the header; if it is data, ", report.disable("header"));
}

bool first_rows_settle_plan(sample& records, const table_options& options) {
    if (records.size() == 0 || options.schema.empty() || !options.date_format.empty()) return false;
    if (!starts_with_header(records, options))
        return schema_lists_columns(options) || options.schema.size() == records.width(0);
    const std::vector<std::string> names = cells_of(records, 0);
    if (records.size() > 1 && records.width(1) == names.size() + 1 && !records.cell(1, names.size()).text.empty())
        return false; // It may have row names.
    const name_index index{names};
    std::vector<bool> typed(names.size());
    for (const field& given : options.schema) {
        const auto found = index.find(given.name);
        if (!found) return false;
        typed[*found] = true;
    }
    if (options.columns.empty()) return std::ranges::all_of(typed, std::identity{});
    return !names.back().empty() && std::ranges::all_of(options.columns, [&](const std::string& name) {
        const auto found = index.find(name);
        return found && typed[*found];
    });
}

} // namespace millrace::detail
