#include "formats/csv/planner.hpp"

#include "formats/csv/infer.hpp"
#include "formats/csv/known_types.hpp"
#include "formats/csv/title.hpp"
#include "table/batch_data.hpp"
#include "text/affixes.hpp"
#include "text/ascii.hpp"

#include <millrace/parse/text/strip.hpp>

#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace millrace::detail {
namespace {

/// Looks names up as schema::find does, in constant time when they are exact.
class name_index {
public:
    explicit name_index(const std::vector<std::string>& names) {
        std::vector<field> fields;
        for (const std::string& name : names) {
            exact_.try_emplace(name, fields.size());
            fields.emplace_back(name, type_id::string);
        }
        all = schema{std::move(fields)};
    }

    [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
        const auto found = exact_.find(name);
        return found != exact_.end() ? found->second : all.find(name);
    }

    schema all;

private:
    std::unordered_map<std::string, std::size_t> exact_;
};

std::vector<std::string> cells_of(sample& records, std::size_t row) {
    std::vector<std::string> cells;
    for (std::size_t field = 0; field < records.width(row); ++field) {
        const std::string_view text = records.cell(row, field).text;
        cells.emplace_back(records.grammar().trims ? without_blanks(text) : text);
    }
    return cells;
}

class column_planner {
public:
    column_planner(sample& records, const plan_request& request)
        : records_{records}, request_{request}, options_{request.options} {}

    planned_table run() {
        table_plan& plan = out_.plan;
        plan.syntax = records_.syntax();
        plan.has_header = options_.header;
        plan.ragged = options_.ragged;
        plan.policy = options_.on_error;
        plan.widens = request_.widens;
        if (records_.size() == 0) {
            if (records_.failure()) std::rethrow_exception(records_.failure());
            if (!request_.one_of_many) take_columns_from_schema();
            return std::move(out_);
        }
        find_header();
        name_columns();
        choose_sample_rows();
        type_columns();
        if (options_.header) doubt_header();
        if (records_.is_whole_input() && !rows_.empty()) doubt_last_row();
        out_.header_says_all = header_ == 0 && plan.width > 1 && plan.width == records_.width(0) &&
                               std::ranges::all_of(out_.findings, &column_shape::has_values);
        return std::move(out_);
    }

private:
    void notice(std::size_t row, std::string_view what) {
        out_.notices.push_back(records_.report().at(records_.start_of(row), what));
    }

    /// Without a record, the schema is all that is known.
    void take_columns_from_schema() {
        std::vector<field> fields;
        if (options_.columns.empty()) fields.assign(options_.schema.begin(), options_.schema.end());
        for (const std::string& name : options_.columns) {
            if (const auto found = options_.schema.find(name)) fields.push_back(options_.schema[*found]);
        }
        for (const field& given : fields) {
            column_plan& column = out_.plan.columns.emplace_back();
            column.field = static_cast<std::uint32_t>(out_.plan.width++);
            column.type = given.type;
            out_.findings.push_back({given.name, column, true, {}});
        }
        out_.plan.described = std::make_shared<const schema>(std::move(fields));
    }

    void find_header() {
        if (options_.header && !options_.skip_rows && !first_record_settles_plan(records_, options_))
            header_ = find_header_row(records_);
        start_ = records_.start_of(header_);
        out_.plan.first_line = start_.line;
        if (header_ != 0) {
            notice(0, concat("skipped the title ", in_quotes(records_.raw(0)), " and took line ", start_.line,
                             " as the header; ", records_.report().option("skip_rows"), " chooses another"));
        }
        if (records_.width(header_) > options_.max_columns) {
            throw records_.report().error(fault_kind::limit, start_,
                                          concat("the table has ", records_.width(header_), " columns, more than ",
                                                 options_.max_columns, "; raise ",
                                                 records_.report().option("max_columns")));
        }
        if (!options_.header) return;
        if (const auto fault = records_.quote_fault(header_)) throw parse_error{*fault};
        out_.data_offset = records_.end_of(header_).offset + 1;
    }

    [[nodiscard]] std::size_t first_row() const noexcept { return options_.header ? header_ + 1 : 0; }

    /// The fields up to the last that has a name, or a value in a row as wide as the header.
    std::size_t used_width(const std::vector<std::string>& cells) {
        std::size_t used = cells.size();
        while (used > 1 && cells[used - 1].empty()) --used;
        for (std::size_t row = first_row(); row < records_.size() && used < cells.size(); ++row) {
            for (std::size_t field = used; field < cells.size() && field < records_.width(row); ++field) {
                if (!records_.cell(row, field).text.empty()) used = field + 1;
            }
        }
        return used;
    }

    void name_columns() {
        names_ = cells_of(records_, header_);
        if (!options_.header && options_.schema.size() == names_.size() &&
            !options_.schema[0].name.starts_with("column_")) {
            std::ranges::transform(options_.schema, names_.begin(), &field::name);
        } else if (options_.header) {
            names_.resize(used_width(names_));
        } else {
            names_.assign(names_.size(), "");
        }
        out_.plan.width = names_.size();

        // A name that is written in the header is never given to another column.
        std::unordered_set<std::string> taken{names_.begin(), names_.end()};
        std::unordered_map<std::string, std::size_t> uses;
        std::vector<std::size_t> renamed;
        for (std::size_t field = 0; field < names_.size(); ++field) {
            if (!names_[field].empty() && ++uses[names_[field]] == 1) continue;
            const std::string base = names_[field].empty() ? concat("column_", field + 1) : names_[field];
            std::size_t& number = uses[base];
            number = std::max<std::size_t>(number, 1);
            names_[field] = number == 1 ? base : concat(base, '_', number);
            while (!taken.insert(names_[field]).second) names_[field] = concat(base, '_', ++number);
            renamed.push_back(field);
        }
        if (renamed.empty() || !options_.header) return;
        notice(header_,
               concat("renamed ", count_of(renamed.size(), "column"), " with an empty or repeated name; field ",
                      renamed[0] + 1, " is now ", in_quotes(names_[renamed[0]])));
    }

    // Rows of the wrong shape will be refused, so they say nothing about types.
    void choose_sample_rows() {
        rows_.reserve(records_.size());
        for (std::size_t row = first_row(); row < records_.size() && rows_.size() < options_.max_rows; ++row) {
            bool fits = records_.width(row) >= names_.size() || options_.ragged;
            for (std::size_t extra = names_.size(); fits && extra < records_.width(row); ++extra)
                fits = records_.cell(row, extra).text.empty();
            if (fits && !records_.quote_fault(row)) rows_.push_back(row);
        }
    }

    std::size_t position_of(const name_index& index, const std::string& name, const std::string& option) const {
        if (const auto found = index.find(name)) return *found;
        throw records_.report().error(fault_kind::header, start_,
                                      concat(records_.report().option(option), " names ", in_quotes(name),
                                             ", but no single column has that name; the columns are ",
                                             list_names(index.all)));
    }

    void type_columns() {
        const name_index index{names_};
        std::vector<column_plan> all(names_.size());
        for (std::size_t field = 0; field < all.size(); ++field) {
            all[field].field = static_cast<std::uint32_t>(field);
            all[field].inferred = true;
        }
        const auto is_absent = [&](const std::string& name) { return request_.one_of_many && !index.find(name); };
        for (const field& given : options_.schema) {
            if (is_absent(given.name)) continue;
            column_plan& column = all[position_of(index, given.name, "schema")];
            if (!std::exchange(column.inferred, false))
                throw usage_error{concat("the schema names the column ", in_quotes(given.name), " twice")};
            column.type = given.type;
        }
        for (const auto& [name, format] : options_.column_formats) {
            if (is_absent(name)) continue;
            all[position_of(index, name, records_.report().names_flags ? "date_format" : "column_formats")]
                .time_format = format;
        }
        for (const std::string& name : options_.required) all[position_of(index, name, "required")].required = true;
        std::vector<column_plan>& selected = out_.plan.columns;
        std::unordered_set<std::size_t> chosen;
        for (const std::string& name : options_.columns) {
            if (is_absent(name)) continue;
            selected.push_back(all[position_of(index, name, "columns")]);
            if (!chosen.insert(selected.back().field).second)
                throw usage_error{concat("the column ", in_quotes(name), " is selected twice")};
        }
        if (options_.columns.empty()) selected = std::move(all);

        std::vector<field> fields;
        for (column_plan& column : selected) {
            type_column(column);
            fields.emplace_back(names_[column.field], column.type);
        }
        out_.plan.described = std::make_shared<const schema>(std::move(fields));
    }

    void type_column(column_plan& column) {
        const sample_rows from{records_, rows_};
        const std::string& name = names_[column.field];
        if (!column.inferred) {
            if (column.type.id == type_id::date || column.type.id == type_id::timestamp)
                choose_time_format(from, options_.date_format, column);
            out_.findings.push_back({name, column, true, {}});
            return;
        }
        infer_type(from, options_.date_format, column);
        const column_plan own = column;
        out_.findings.push_back(adopt_known_type(from, name, request_, column));
        // A column that takes its spelling from another file is not left as text after all.
        if (own.type.id == type_id::string && out_.findings.back().rule.type.id != type_id::string) return;
        if (std::string remark = notice_for(from, own, name); !remark.empty())
            out_.notices.push_back(std::move(remark));
    }

    void doubt_header() {
        std::size_t typed = 0;
        for (const column_plan& column : out_.plan.columns) {
            if (column.type.id == type_id::string) continue;
            if (!column.inferred || !looks_typed(records_.cell(header_, column.field), records_)) return;
            ++typed;
        }
        if (typed == 0) return;
        notice(header_, concat("took ", in_quotes(records_.raw(header_)), " as the header; if it is data, ",
                               records_.report().names_flags ? "use --no-header" : "set header to false"));
    }

    void doubt_last_row() {
        const std::string label{records_.cell(rows_.back(), 0).text};
        const auto is_label = [&](std::string_view word) { return equal_but_for_case(strip_right(label, ":"), word); };
        if (!std::ranges::any_of(std::array{"total", "totals", "grand total", "sum"}, is_label) ||
            options_.skip_footer != 0)
            return;
        notice(rows_.back(), concat("kept the last row, ", in_quotes(label), ", as data; if it is a summary, ",
                                    records_.report().set("skip_footer", "1")));
    }

    sample& records_;
    const plan_request& request_;
    const table_options& options_;
    std::size_t header_ = 0;
    place start_;
    std::vector<std::string> names_;
    std::vector<std::size_t> rows_;
    planned_table out_;
};

} // namespace

bool first_record_settles_plan(sample& records, const table_options& options) {
    if (records.size() == 0 || options.schema.empty() || !options.date_format.empty()) return false;
    if (!options.header) return options.schema.size() == records.width(0);
    const std::vector<std::string> names = cells_of(records, 0);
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

planned_table plan_table(sample& records, const plan_request& request) {
    return column_planner{records, request}.run();
}

} // namespace millrace::detail
