#include "formats/logs/log_sample.hpp"

#include "formats/column_names.hpp"
#include "formats/csv/convert/planner.hpp"
#include "formats/logs/key_choice.hpp"
#include "formats/logs/log_rows.hpp"
#include "infer/sample_notices.hpp"

namespace millrace::detail {
namespace {

class sampled_log_column final : public column_cells {
public:
    sampled_log_column(const log_rows& rows, std::size_t count, std::uint32_t field,
                       const value_syntax& syntax) noexcept
        : rows_{rows}, count_{count}, field_{field}, syntax_{syntax} {}

    [[nodiscard]] std::size_t size() const noexcept override { return count_; }

    std::optional<std::string_view> value(std::size_t row) override {
        const std::size_t entry = rows_.rows()[row] + field_;
        const cell_text raw = read_cell(rows_.cells().between(entry, entry), rows_.cell_grammar(), syntax_, scratch_);
        const cell_text read = as_value(raw, rows_.cell_grammar(), syntax_);
        return read.null ? std::nullopt : std::optional{read.text};
    }

    std::optional<cells> tile(std::size_t first, std::size_t count) override {
        return cells_of(rows_.cells(), rows_.cell_grammar(), field_, rows_.rows().subspan(first, count));
    }

private:
    const log_rows& rows_;
    std::size_t count_;
    std::uint32_t field_;
    const value_syntax& syntax_;
    std::string scratch_;
};

/// A chosen column has the name that the options give it, which may differ from its key in letter case.
const std::string& key_of(const column_shape& column) noexcept {
    return column.keys.empty() ? column.name : column.keys.front();
}

/// Gives each column of a logfmt table a cell for its key.
void give_keys_cells(log_table& table) {
    table.keys.clear();
    table.plan.width = table.plan.columns.size();
    for (std::uint32_t cell = 0; cell < table.plan.width; ++cell) {
        table.plan.columns[cell].field = line_cells::field_of(cell);
        table.keys.emplace(key_of(table.plan.evidence_of_columns->columns()[cell]), cell);
    }
}

class log_sampler {
public:
    log_sampler(block& lines, std::shared_ptr<const line_pattern> pattern, const text_rules& rules,
                const plan_request& request)
        : lines_{lines}, rules_{rules}, request_{request}, options_{request.options},
          start_{lines.locate(lines.text.begin())},
          sampled_{
              std::make_shared<table_shape>(pattern ? table_shape::names::header : table_shape::names::chosen_keys)} {
        log_table& table = out_.table;
        table.plan.syntax = syntax_of(options_);
        table.plan.ragged = options_.ragged;
        table.plan.refuses_unknown_keys = options_.unknown_columns == unknown_columns::fail;
        table.plan.policy = on_error::skip; // A bad line must not hide the lines after it from the sample.
        table.plan.evidence_of_columns = sampled_;
        table.cell_grammar = {.escape = '\\', .trims = options_.trim};
        table.keeps_empty_rows = options_.keep_empty_rows;
        table.pattern = std::move(pattern);
    }

    sampled_log run(bool is_whole_input) {
        log_table& table = out_.table;
        table.pattern ? select_fields() : select_keys(is_whole_input);
        observe_columns();
        table.plan.policy = options_.on_error;
        if (!table.pattern && options_.columns.empty()) table.others = log_table::other_keys::are_columns;
        if (!table.pattern && !allowed_columns(options_).empty()) table.others = log_table::other_keys::are_refused;
        return std::move(out_);
    }

private:
    void take(std::vector<selected_column> selected) {
        for (auto& [column, shape] : selected) {
            column.field = line_cells::field_of(column.field);
            out_.table.plan.columns.push_back(std::move(column));
            sampled_->add(std::move(shape));
        }
    }

    void select_fields() {
        const name_index index{out_.table.pattern->names()};
        check_column_names(index.all, options_, start_, rules_.report);
        out_.table.pattern->add_known_types(options_);
        out_.table.plan.width = index.all.size();
        // Every input has the pattern's columns, so a name that is not among them is a mistake.
        take(select_columns(index, options_, options_.row_maker != nullptr, start_, rules_.report));
    }

    void select_keys(bool is_whole_input) {
        key_choice choice = choose_logfmt_keys(lines_, is_whole_input, rules_, request_);
        take(std::move(choice.selected));
        give_keys_cells(out_.table);
        out_.notices = std::move(choice.notices);
        out_.table.most_keys = choice.most_keys;
        out_.table.others = log_table::other_keys::are_passed_over;
        out_.table.tells_absent_keys = options_.row_maker != nullptr;
    }

    void observe_columns() {
        const table_plan& plan = out_.table.plan;
        log_rows rows{lines_, out_.table, rules_};
        const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(rows.rows().size(), options_.max_rows));
        out_.has_rows = count != 0;
        for (std::size_t at = 0; at < plan.columns.size(); ++at) {
            column_shape& shape = sampled_->columns()[at];
            sampled_log_column cells{rows, count, plan.columns[at].field, plan.syntax};
            shape.seen = shape.own = observe_sample(cells, plan.terms_of(shape));
            resolve(shape, plan.syntax);
            std::string& text = out_.column_notices.emplace_back();
            if (const auto found = notice_for(cells, shape, {plan.syntax, rules_.report, shape.name}))
                text = rules_.report.at(rows.place_of(found->row, plan.columns[at].field), found->text, shape.name);
        }
    }

    block& lines_;
    const text_rules& rules_;
    const plan_request& request_;
    table_options options_; ///< With what the format adds.
    place start_;
    std::shared_ptr<table_shape> sampled_;
    sampled_log out_;
};

} // namespace

sampled_log sample_log(block& lines, bool is_whole_input, std::shared_ptr<const line_pattern> pattern,
                       const text_rules& rules, const plan_request& request) {
    return log_sampler{lines, std::move(pattern), rules, request}.run(is_whole_input);
}

void set_log_rules(log_table& table, std::shared_ptr<const table_shape> columns, typing_mode mode) {
    table_plan& plan = table.plan;
    if (!table.pattern) {
        std::vector<column_plan> all;
        for (const column_shape& column : columns->columns()) {
            const auto sampled = table.keys.find(key_of(column));
            all.push_back(sampled != table.keys.end() ? plan.columns[sampled->second] : column_plan{});
        }
        plan.columns = std::move(all);
        plan.evidence_of_columns = columns;
        give_keys_cells(table);
        if (mode.is_partial && table.others == log_table::other_keys::are_columns)
            table.others = log_table::other_keys::are_passed_over;
    }
    set_rules(plan, std::move(columns), mode);
}

} // namespace millrace::detail
