#include "formats/csv/convert/planner.hpp"

#include "formats/column_names.hpp"
#include "formats/csv/convert/sampled_column.hpp"
#include "formats/csv/convert/selection.hpp"
#include "infer/policy.hpp"
#include "infer/sample_notices.hpp"
#include "table/batch_data.hpp"

namespace millrace::detail {
namespace {

/// With fewer rows, a full sample might be stretched past its usual size.
constexpr std::size_t fewest_settling_rows = 32;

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
        plan.between_semicolons = records_.grammar().delimiter_text() == ";";
        plan.evidence_of_columns = sampled_;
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
        out_.is_settled = request_.may_sample_briefly && !records_.is_whole_input() && is_settled();
        out_.header_says_all = header_->is_plain && plan.width > 1 && options_.skip_after_header == 0;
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
            sampled_->add(given_shape(given));
        }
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

    void type_columns() {
        const name_index index{header_->names};
        check_column_names(index.all, options_, header_->start, records_.report());
        const bool may_be_absent = request_.one_of_many || options_.row_maker;
        std::vector<column_plan>& selected = out_.plan.columns;
        for (auto& [column, shape] :
             select_columns(index, options_, may_be_absent, header_->start, records_.report())) {
            sampled_->add(observed(std::move(shape), column.field));
            selected.push_back(std::move(column));
        }
        resolve(*sampled_, out_.plan.syntax);
        if (!options_.columns.empty()) look_for_point();
        for (std::size_t at = 0; at < selected.size(); ++at) remark_on(at);
    }

    column_shape observed(column_shape shape, std::uint32_t field) {
        sampled_column cells{records_, rows_, field};
        shape.seen = shape.own = observe_sample(cells, out_.plan.terms_of(shape));
        return shape;
    }

    /// A column that was not selected can show that the point is a decimal mark just as well as a selected column can.
    void look_for_point() {
        const auto is_doubted = [&](const column_shape& column) {
            return is_undecided(column.seen, column.terms(out_.plan.syntax));
        };
        if (!out_.plan.between_semicolons || std::ranges::none_of(sampled_->columns(), is_doubted)) return;
        for (std::uint32_t field = 0; field < out_.plan.width; ++field) {
            if (!shows_point(observed({}, field), out_.plan.syntax)) continue;
            for (column_shape& column : sampled_->columns())
                column.seen = merge(column.seen, {.seen = evidence::point_shown});
            return resolve(*sampled_, out_.plan.syntax);
        }
    }

    [[nodiscard]] column_hints hints_for(const column_shape& column) const {
        return {out_.plan.syntax, records_.report(), column.name, out_.plan.between_semicolons};
    }

    bool is_settled() {
        if (!out_.column_notices.empty() || rows_.size() < fewest_settling_rows) return false;
        for (std::size_t at = 0; at < out_.plan.columns.size(); ++at) {
            const column_shape& shape = sampled_->columns()[at];
            sampled_column cells{records_, rows_, out_.plan.columns[at].field};
            if (may_need_longer_sample(cells, shape, hints_for(shape))) return false;
        }
        return true;
    }

    void remark_on(std::size_t at) {
        const column_plan& column = out_.plan.columns[at];
        const column_shape& shape = sampled_->columns()[at];
        const bool may_prove_more =
            has_proven_format(shape.rule) || is_undecided(shape.seen, shape.terms(out_.plan.syntax));
        out_.wants_more_rows = out_.wants_more_rows || (shape.given && may_prove_more);
        sampled_column cells{records_, rows_, column.field};
        if (const std::optional<sample_notice> found = notice_for(cells, shape, hints_for(shape))) {
            place where = records_.start_of(rows_[found->row]);
            where.field = column.field + 1;
            out_.column_notices.resize(at);
            out_.column_notices.push_back(records_.report().at(where, found->text, shape.name));
        }
    }

    sample& records_;
    const table_header* header_;
    std::size_t first_row_;
    const plan_request& request_;
    const table_options& options_;
    std::vector<std::size_t> rows_;
    std::shared_ptr<table_shape> sampled_ = std::make_shared<table_shape>();
    planned_table out_;
};

} // namespace

planned_table plan_table(sample& records, const table_header* header, std::size_t first_row,
                         const plan_request& request) {
    return column_planner{records, header, first_row, request}.run();
}

void set_rules(table_plan& plan, std::shared_ptr<const table_shape> columns, typing_mode mode) {
    const std::shared_ptr<const table_shape> sampled = std::exchange(plan.evidence_of_columns, std::move(columns));
    std::vector<field> fields;
    fields.reserve(plan.columns.size());
    for (std::size_t index = 0; index < plan.columns.size(); ++index) {
        column_plan& column = plan.columns[index];
        column.shape = plan.evidence_of_columns->find(sampled->columns()[index].name, sampled.get());
        if (column.shape == nullptr) continue;
        static_cast<value_rule&>(column) = column.shape->rule;
        fields.push_back(column.shape->to_field());
    }
    std::erase_if(plan.columns, [](const column_plan& column) { return column.shape == nullptr; });
    plan.described = std::make_shared<const schema>(std::move(fields));
    plan.mode = mode;
}

} // namespace millrace::detail
