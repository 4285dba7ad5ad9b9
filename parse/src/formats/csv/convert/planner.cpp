#include "formats/csv/convert/planner.hpp"

#include "formats/column_names.hpp"
#include "formats/csv/convert/infer.hpp"
#include "formats/csv/convert/known_types.hpp"
#include "formats/csv/convert/name_index.hpp"
#include "table/batch_data.hpp"

#include <unordered_set>

namespace millrace::detail {
namespace {

class column_planner {
public:
    column_planner(sample& records, const table_header* header, std::size_t first_row, const plan_request& request)
        : records_{records}, header_{header}, first_row_{first_row}, request_{request}, options_{request.options} {}

    planned_table run() {
        table_plan& plan = out_.plan;
        plan.syntax = records_.syntax();
        plan.ragged = options_.ragged;
        plan.refuses_unknown_keys = options_.unknown_columns == unknown_columns::fail;
        plan.policy = options_.on_error;
        plan.widens = request_.widens;
        plan.shares_marks = request_.like_first;
        if (header_ == nullptr) {
            if (!request_.one_of_many) take_columns_from_schema();
            out_.shape.keeps_empty_rows = options_.keep_empty_rows && !options_.header && plan.width != 0;
            return std::move(out_);
        }
        out_.shape.keeps_empty_rows = options_.keep_empty_rows;
        out_.notices = header_->notices;
        plan.width = header_->names.size();
        out_.shape.width_source = header_->width_source;
        choose_sample_rows();
        type_columns();
        for (const column_plan& column : plan.columns)
            out_.shape.reach = std::max<std::size_t>(out_.shape.reach, column.field + 1);
        out_.header_says_all = header_->is_plain && plan.width > 1 && options_.skip_after_header == 0 &&
                               std::ranges::all_of(out_.findings, &column_shape::has_values);
        return std::move(out_);
    }

private:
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
            out_.findings.push_back({given.name, column, true, given_shape(given).children});
        }
        out_.plan.described = std::make_shared<const schema>(std::move(fields));
        out_.shape.reach = out_.plan.width;
    }

    // Rows that will be refused say nothing about types.
    void choose_sample_rows() {
        const std::size_t width = out_.plan.width;
        rows_.reserve(records_.size());
        for (std::size_t row = first_row_; row < records_.size() && rows_.size() < options_.max_rows; ++row) {
            bool fits = records_.width(row) >= width || options_.ragged;
            for (std::size_t extra = width; fits && extra < records_.width(row); ++extra)
                fits = records_.cell(row, extra).text.empty();
            if (fits && !records_.fault(row)) rows_.push_back(row);
        }
    }

    std::size_t position_of(const name_index& index, const std::string& name, const std::string& option) const {
        if (const auto found = index.find(name)) return *found;
        throw records_.report().error(fault_kind::header, header_->start,
                                      concat(records_.report().option(option), " names ", in_quotes(name),
                                             ", but no single column has that name; the columns are ",
                                             list_names(index.all)));
    }

    /// `name` may also be a path into a list or struct that the schema gives.
    void require(const std::string& name, const name_index& index, std::vector<column_plan>& all) const {
        for (const field& given : options_.schema) {
            const bool is_inside = is_nested(given.type.id) && name.starts_with(given.name) &&
                                   name.find_first_of(".[?", given.name.size()) == given.name.size();
            if (!is_inside || index.find(name)) continue;
            column_plan& column = all[position_of(index, given.name, "required")];
            column.required_paths.push_back(name.substr(given.name.size()));
            column.required = column.required || column.required_paths.back().starts_with('.');
            return;
        }
        all[position_of(index, name, "required")].required = true;
    }

    void type_columns() {
        const name_index index{header_->names};
        check_column_names(index.all, options_, header_->start, records_.report());
        std::vector<column_plan> all(header_->names.size());
        for (std::size_t field = 0; field < all.size(); ++field) {
            all[field].field = static_cast<std::uint32_t>(field);
            all[field].inferred = true;
        }
        std::vector<const field*> given_fields(all.size());
        const auto is_absent = [&](const std::string& name) {
            return (request_.one_of_many || options_.row_maker) && !index.find(name);
        };
        for (const field& given : options_.schema) {
            if (is_absent(given.name)) continue;
            column_plan& column = all[position_of(index, given.name, "schema")];
            if (!std::exchange(column.inferred, false))
                throw usage_error{concat("the schema names the column ", in_quotes(given.name), " twice")};
            column.type = given.type;
            given_fields[column.field] = &given;
        }
        for (const auto& [name, format] : options_.column_formats) {
            if (is_absent(name)) continue;
            all[position_of(index, name, "column_formats")].time_format = format;
        }
        for (const std::string& name : options_.required) require(name, index, all);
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
            fields.emplace_back(header_->names[column.field], column.type);
            if (const field* const given = given_fields[column.field]; given != nullptr && is_nested(given->type.id)) {
                fields.back().children = given->children;
                out_.findings.back().children = given_shape(*given).children;
            }
        }
        out_.plan.described = std::make_shared<const schema>(std::move(fields));
    }

    void type_column(column_plan& column) {
        const sample_rows from{records_, rows_};
        auto [found, remark] = settle_column(from, header_->names[column.field], request_, column);
        out_.findings.push_back(std::move(found));
        out_.wants_more_rows = out_.wants_more_rows || (!column.inferred && doubts_spelling(from, column));
        if (!remark.empty()) out_.notices.push_back(std::move(remark));
    }

    sample& records_;
    const table_header* header_;
    std::size_t first_row_;
    const plan_request& request_;
    const table_options& options_;
    std::vector<std::size_t> rows_;
    planned_table out_;
};

} // namespace

planned_table plan_table(sample& records, const table_header* header, std::size_t first_row,
                         const plan_request& request) {
    return column_planner{records, header, first_row, request}.run();
}

} // namespace millrace::detail
