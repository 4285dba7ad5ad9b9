#include "flow/table_pass.hpp"

#include "formats/csv/planner.hpp"
#include "text/ascii.hpp"
#include "values/times.hpp"

#include <millrace/runtime/this_task.hpp>

namespace millrace::detail {
namespace {

// Types are inferred from the records in this much of the text.
constexpr std::size_t sampled_lines = 10'000;
constexpr std::size_t sampled_bytes = std::size_t{1} << 20U;
constexpr std::size_t fewest_sampled_records = 4;

void check_options(const table_options& options) {
    if (options.decimal != '.' && options.decimal != ',') throw usage_error{"the decimal mark must be '.' or ','"};
    if (options.thousands.find_first_of(concat("0123456789+-eE", options.decimal)) != std::string::npos) {
        throw usage_error{
            "the thousands mark must differ from the decimal mark, and from anything else that a number holds"};
    }
    if (!options.date_format.empty()) check_time_format(options.date_format);
    for (const auto& [name, format] : options.column_formats) check_time_format(format);
    for (const field& given : options.schema) {
        if (given.type.id == type_id::decimal) schema::from_string("x:" + to_string(given.type));
    }
}

} // namespace

table_pass::table_pass(const table_options& options, settings how)
    : options_{options}, how_{std::move(how)}, session_{options, session::shape::table, options.trim, options.decimal} {
    check_options(options);
}

/// At least one record, unless the input has none. Long records make it grow, so that it sees values too.
task<sample> table_pass::take_sample(std::size_t lines) {
    feed& text = session_.text();
    for (std::size_t scale = 1;;) {
        const text_prefix start = co_await text.preview(lines * scale, sampled_bytes * scale);
        sample records{start, session_.rules(), {options_.decimal, options_.thousands, options_.null_words}};
        if (records.failure() || start.whole) co_return records;
        if (records.size() != 0) {
            const bool is_cramped =
                records.size() < std::min(lines, fewest_sampled_records) && start.text.size() == sampled_bytes * scale;
            if (!is_cramped || scale >= 64) co_return records;
            scale *= 2;
            continue;
        }
        // Blank rows are dropped as they are seen.
        text.skip(records.covered_bytes());
        if (records.covered_bytes() == 0 || lines * scale < sampled_lines) scale *= 2;
    }
}

task<void> table_pass::plan() {
    std::optional<sample> records;
    if (!options_.schema.empty()) records = co_await take_sample(1);
    if (!records || !first_record_settles_plan(*records, options_)) records = co_await take_sample(sampled_lines);
    planned_table planned = plan_table(*records, options_);
    feed& text = session_.text();
    // A header without a line end was given one, which the input does not hold.
    if (planned.data_offset) {
        const text_prefix header = co_await text.preview(unlimited, *planned.data_offset - text.origin().at.offset);
        text.skip(header.text.size());
    }
    notices_ = std::move(planned.notices);
    planned.plan.widens = how_.widens && text.source().repeatable && !options_.byte_range;
    apply_widenings(planned.plan);
    plan_ = std::make_shared<const table_plan>(std::move(planned.plan));
}

void table_pass::apply_widenings(table_plan& plan) {
    if (how_.widened.empty()) return;
    std::vector<field> fields{plan.described->begin(), plan.described->end()};
    for (const auto& [column, cause] : how_.widened) {
        if (column >= fields.size())
            throw session_.rules().report.error(fault_kind::header, {plan.first_line, 0, 0},
                                                "the header changed while the file was being read");
        notices_.push_back(
            session_.rules().report.at(cause.where,
                                       concat("widened the whole column from ", to_string(fields[column].type), " to ",
                                              to_string(cause.type), " because of ", in_quotes(cause.text)),
                                       fields[column].name));
        fields[column].type = plan.columns[column].type = cause.type;
    }
    plan.described = std::make_shared<const schema>(std::move(fields));
}

bool table_pass::is_survey() const noexcept {
    return plan_->widens && std::ranges::any_of(plan_->columns, [](const column_plan& each) {
               return each.inferred && each.type.id != type_id::string;
           });
}

task<void> table_pass::open(source from) {
    co_await session_.open(std::move(from));
    co_await plan();
    if (is_survey()) how_.map = nullptr;
    const std::size_t workers = worker_count((co_await current_scope{}).owner());
    const auto arenas = std::make_shared<std::vector<column_arena>>(workers, column_arena{how_.memory});
    pipeline::stage step = [plan = plan_, &rules = session_.rules(), arenas, map = how_.map](block& records) {
        auto part = std::make_shared<delivery>(convert(records, *plan, rules, (*arenas)[worker_index()]));
        if (map && (part->batch->rows != 0 || !part->batch->rejects.empty())) part->mapped = map(batch{part->batch});
        return part;
    };
    co_await session_.start(std::move(step), plan_->width * sizeof(double), options_.ragged);
}

void table_pass::apply_limits(delivery& part) {
    batch_data& data = *part.batch;
    std::uint64_t rows = options_.max_rows - rows_;
    // What follows the last wanted row is never looked at, however the blocks were cut.
    auto rejects =
        static_cast<std::size_t>(std::ranges::lower_bound(part.reject_rows, rows) - part.reject_rows.begin());
    if (rejects > options_.max_errors - rejects_) {
        rejects = options_.max_errors - rejects_;
        rows = part.reject_rows[rejects];
        const reject& last = data.rejects[rejects];
        too_many_errors_ = std::make_exception_ptr(
            parse_error{concat(last.message, " (that is more than ", count_of(options_.max_errors, "reject"),
                               "; raise ", session_.rules().report.option("max_errors"), " to go on)"),
                        last.kind, last.line, last.field, last.offset});
    }
    if (rows < data.rows || rejects < data.rejects.size()) {
        data.set_rows(std::min<std::uint64_t>(rows, data.rows));
        data.rejects.erase(data.rejects.begin() + static_cast<std::ptrdiff_t>(rejects), data.rejects.end());
        if (part.mapped) part.mapped = how_.map(batch{part.batch}); // It was made from too much.
    }
    for (widening& found : part.widenings) {
        if (found.row >= rows) break;
        const auto [known, is_new] = how_.widened.try_emplace(found.column, found);
        if (!is_new && known->second.type != type_id::string && found.type == type_id::string)
            known->second = std::move(found);
        must_repeat_ = true;
    }
    rows_ += data.rows;
    rejects_ += rejects;
    blank_rows_ += part.blank_rows;
}

std::shared_ptr<table_pass::delivery> table_pass::empty_batch() const {
    block none;
    column_arena arena{column_arena::use::streaming};
    auto part = std::make_shared<delivery>(convert(none, *plan_, session_.rules(), arena));
    if (how_.map) part->mapped = how_.map(batch{part->batch});
    return part;
}

void table_pass::sum_up() {
    const std::string& name = session_.rules().report.input_name;
    if (blank_rows_ != 0 && rows_ != options_.max_rows)
        notices_.push_back(concat(name, ": skipped ", count_of(blank_rows_, "empty row")));
    if (rejects_ != 0) {
        notices_.push_back(concat(name, ": ", count_of(rejects_, "reject"),
                                  options_.on_error == on_error::skip ? ", skipped" : ", made null or skipped"));
    }
}

task<std::shared_ptr<table_pass::delivery>> table_pass::next() {
    while (!ended_) {
        if (too_many_errors_) std::rethrow_exception(too_many_errors_);
        std::shared_ptr<delivery> part;
        if (rows_ != options_.max_rows) part = std::static_pointer_cast<delivery>(co_await session_.next());
        if (!part) {
            ended_ = true;
            sum_up();
            if (!delivered_any_ && !plan_->columns.empty()) co_return empty_batch();
            break;
        }
        apply_limits(*part);
        if (part->batch->rows == 0 && part->batch->rejects.empty()) continue;
        delivered_any_ = true;
        co_return part;
    }
    co_return nullptr;
}

} // namespace millrace::detail
