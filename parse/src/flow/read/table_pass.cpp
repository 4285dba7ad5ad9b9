#include "flow/read/table_pass.hpp"

#include "formats/member_patterns.hpp"
#include "table/table_builder.hpp"

#include <millrace/detail/assert.hpp>

namespace millrace::detail {
namespace {

/// Whether `path` goes on into that column, as "user.id" and "tags[]" do.
bool starts_path(std::string_view column, std::string_view path) noexcept {
    return path.starts_with(column) && path.find_first_of(".[", column.size()) == column.size();
}

bool have_same_rules(const column_shape& one, const column_shape& other) {
    return one.name == other.name && one.rule == other.rule && one.keys == other.keys &&
           (!is_nested(one.rule.type.id) || std::ranges::equal(one.children, other.children, have_same_rules));
}

bool read_alike(const typed_input& one, const typed_input& other) {
    if (keeps_rows_whole(*one.columns) || keeps_rows_whole(*other.columns))
        return keeps_rows_whole(*one.columns) == keeps_rows_whole(*other.columns);
    return std::ranges::equal(one.columns->columns(), other.columns->columns(), have_same_rules);
}

void keep_first(typed_block& block, std::size_t rows, std::size_t rejects) {
    block.batch->set_rows(std::min(rows, block.batch->rows));
    block.batch->rejects.erase(block.batch->rejects.begin() + static_cast<std::ptrdiff_t>(rejects),
                               block.batch->rejects.end());
    block.reject_rows.resize(rejects);
}

} // namespace

table_pass::table_pass(std::shared_ptr<table_typing> typing, const table_product& first, notice_pool& notices,
                       position_keeper& positions, const budget& limits)
    : typing_{std::move(typing)}, notices_{notices}, positions_{positions}, limits_{limits}, input_{first.opening},
      learner_{*typing_, *input_} {
    open_input(first.opening);
}

void table_pass::open_input(std::shared_ptr<table_opening> opened) {
    close_input();
    input_ = std::move(opened);
    is_input_open_ = true;
    has_seen_all_keys_ = has_seen_all_keys_ && (input_->is_empty || input_->has_seen_all_keys);
    for (std::string& notice : input_->notices)
        notices_.add(notice_pool::subject::layout, input_->report, {}, std::move(notice));
    blank_rows_ = input_->blank_rows;
    const table_options& options = typing_->options;
    if (has_many_inputs() && options.columns.empty() && options.schema.empty() && !options.allow_schema_change &&
        !options.plan)
        common_columns_.add(*input_->plan, input_->report);
    typed_ = input_->typed.get();
    first_growth_ = typed_->plan->needs().growth;

    const bool was_current =
        input_->where.index == 0 || (input_->typed_from == typing_->known.get() && !learner_.has_table_news);
    learner_.open_input(*input_);
    learner_.has_own_news = learner_.has_new_rules = false;
    // A lane does not know that a stream keeps the zone of a given timestamp.
    const bool may_differ = !was_current || (!typing_->mode.may_widen && typing_->how.earlier && !has_many_inputs());
    if (may_differ && typing_->how.reads_rows && !typing_->mode.is_pinned) retype();
}

void table_pass::close_input() {
    if (!std::exchange(is_input_open_, false)) return;
    learner_.close_input();
    if (rows_ != typing_->options.max_rows) all_blank_rows_.add(input_->report.input_name, blank_rows_);
    all_rejects_.add(input_->report.input_name, rejects_ - std::exchange(rejects_before_input_, rejects_));
}

void table_pass::retype() {
    learner_.has_own_news = learner_.has_new_rules = false;
    table_shape columns = learner_.table();
    for (column_shape& column : columns.columns()) {
        if (!column.own.has(evidence::value))
            resolve(column, typing_->syntax, typing_->mode); // The column's watch was set for the previous input.
    }
    std::shared_ptr<const typed_input> typed =
        typing_->type(input_->plan, std::move(columns), input_->partitions, input_->report);
    // Chunks that were sized for far fewer columns would outgrow the budget. The next pass cuts smaller chunks.
    constexpr std::size_t most_growth = 4;
    const bool can_wait = typing_->can_read_again && typing_->mode.may_widen && !typing_->changes_schema();
    if (can_wait && typed->plan->needs().growth > most_growth * first_growth_) {
        has_unread_cells_ = true;
        return;
    }
    typed_ = std::move(typed);
    input_->typed.set(typed_);
}

/// Merges the block's findings. Returns the first finding whose value did not fit, if the rows up to that value are
/// wanted.
const finding* table_pass::learn_from(const table_product& part, std::optional<std::size_t>& refused_row) {
    const finding* misfit = nullptr;
    std::optional<parse_error> refusal = learner_.absorb_widest_row(part.widest_row);
    const std::uint64_t repeated = positions_.rows_to_drop();
    std::size_t row = 0;
    for (auto found = part.findings.begin(); !refusal && found != part.findings.end(); ++found) {
        if (found->row >= repeated && found->row - repeated >= typing_->options.max_rows - rows_) continue;
        row = found->row;
        refusal = learner_.absorb(*found);
        if (!refusal && found->is_misfit && misfit == nullptr) misfit = &*found;
    }
    refused_row = refusal ? std::optional{row} : std::nullopt;
    failure_ = refusal ? std::make_exception_ptr(*refusal) : nullptr;
    return misfit != nullptr && misfit->row < refused_row.value_or(unlimited) ? misfit : nullptr;
}

/// E1: a block that brought evidence is used only as decoded by the rules that follow from that evidence.
void table_pass::settle_types(table_product& part) {
    std::optional<std::size_t> refused_row;
    for (;;) {
        const finding* const misfit = learn_from(part, refused_row);
        needs_full_sample_ = input_->has_brief_sample && rows_ < sample_lines && text_bytes_ < sample_bytes &&
                             (misfit != nullptr || refused_row || learner_.has_new_rules);
        if (needs_full_sample_) return;
        // New evidence that changes no rule only ends a watch, which is not worth a new plan for an input of one block.
        if (learner_.has_own_news && (misfit != nullptr || learner_.has_new_rules || learner_.input_has_rows)) retype();
        if (typing_->how.use == batch_use::none || must_restart() || has_unread_cells_) break;
        if (misfit == nullptr && (part.typed == typed_ || read_alike(*part.typed, *typed_))) break;
        if (!part.text) {
            learner_.note_stale(*part.typed);
            break;
        }
        if (part.typed == typed_) {
            has_unread_cells_ = typing_->mode.may_wait;
            if (has_unread_cells_) break;
            refused_row = misfit->row;
            failure_ = std::make_exception_ptr(input_->report.error(
                fault_kind::inferred_type, misfit->where,
                concat(in_quotes(misfit->text),
                       " has another format than the rest of its column; name the column's type with ",
                       input_->report.option("schema")),
                misfit->shown.name));
            break;
        }
        column_arena arena{column_arena::use::streaming};
        const std::shared_ptr<text_block> text = std::move(part.text);
        static_cast<typed_block&>(part) = limits_.convert_within_limit(
            input_->report, text->text_bytes, [&] { return typing_->decode(typed_, text, input_->path, arena); });
        part.text = text;
    }
    if (refused_row) {
        const auto rejects = std::ranges::upper_bound(part.reject_rows, *refused_row) - part.reject_rows.begin();
        keep_first(part, *refused_row, static_cast<std::size_t>(rejects));
    }
    if (!part.text || must_restart() || has_unread_cells_) return;
    const std::shared_ptr<text_block> text = std::move(part.text);
    MILLRACE_ASSERT(part.typed == typed_ || read_alike(*part.typed, *typed_), "E1");
    const std::exception_ptr before = text->failure;
    typing_->finish(part, *text);
    if (text->failure && (!failure_ || text->failure != before)) failure_ = text->failure;
}

void table_pass::apply_limits(table_product& part) {
    const table_options& options = typing_->options;
    batch_data& data = *part.batch;
    std::uint64_t rows = options.max_rows - rows_;
    // What follows the last wanted row is never looked at, however the blocks were cut.
    if (rows <= data.rows) failure_ = nullptr;
    auto rejects =
        static_cast<std::size_t>(std::ranges::lower_bound(part.reject_rows, rows) - part.reject_rows.begin());
    if (rejects > options.max_errors - rejects_) {
        rejects = options.max_errors - rejects_;
        rows = part.reject_rows[rejects];
        const reject& last = data.rejects[rejects];
        failure_ = std::make_exception_ptr(
            parse_error{concat(last.message, " (that is more than ", count_of(options.max_errors, "reject"), "; raise ",
                               input_->report.option("max_errors"), " to go on)"),
                        last.kind, last.line, last.field, last.offset, input_->report.input_path});
    }
    if (rows < data.rows || rejects < data.rejects.size()) {
        keep_first(part, rows, rejects);
        if (part.folded)
            part.folded = typing_->how.into->map(
                with_members_spread(batch{part.batch}, options.columns)); // The earlier state covered too many rows.
    }
    for (decoded_block::remark& each : part.remarks) {
        if (each.row < std::min<std::uint64_t>(rows, failure_ ? data.rows : unlimited))
            notices_.add(notice_pool::subject::rows, input_->report, std::move(each.topic), std::move(each.notice));
    }
    rows_ += data.rows;
    rejects_ += rejects;
    blank_rows_ += part.blank_rows;
}

void table_pass::keep_wanted_rows(table_product& part) {
    positions_.drop_repeated(part);
    const delivered_counts all = counts_of(*part.batch);
    const bool ends_in_fault = failure_ != nullptr;
    apply_limits(part);
    const delivered_counts kept = counts_of(*part.batch);
    part.batch->position = positions_.after(kept, ends_in_fault || kept != all);
}

bool table_pass::accept(table_product& part) {
    const bool has_rows = !part.opening;
    if (has_rows) {
        settle_types(part);
        if (needs_full_sample_) return false;
        text_bytes_ += part.text_bytes;
        keep_wanted_rows(part);
        learner_.input_has_rows = true;
    } else {
        open_input(std::move(part.opening));
    }
    if (has_rows && typing_->must_observe_values() && typing_->options.max_rows != unlimited && !part.batch->structs) {
        std::vector<finding> findings;
        add_value_findings(*part.batch, learner_.table(), findings);
        for (const finding& found : findings) learner_.absorb(found);
    }
    if (!has_seen_all() && std::exchange(learner_.has_table_news, false))
        typing_->known.set(std::make_shared<const table_shape>(learner_.table()));
    const bool is_used = has_rows && (part.batch->rows != 0 || !part.batch->rejects.empty()) &&
                         typing_->how.use != batch_use::none && !must_restart() && !has_unread_cells_;
    has_used_any_ = has_used_any_ || is_used;
    return is_used;
}

bool table_pass::wants_more() const {
    if (needs_full_sample_) return false;
    if (failure_) std::rethrow_exception(failure_);
    return !typing_->how.reads_rows || rows_ != typing_->options.max_rows;
}

std::shared_ptr<const schema> table_pass::described() const {
    return whole_schema(learner_.table(), typing_->options, input_->report);
}

std::shared_ptr<const known_columns> table_pass::learned() {
    close_input();
    auto known = std::make_shared<known_columns>(learner_.known());
    known->covers_rows = known->covers_rows || typing_->how.reads_rows;
    return known;
}

void table_pass::tell_of_columns() {
    if (!typing_->options.plan) learner_.tell(notices_);
}

bool table_pass::may_have_missed_columns() const {
    if (has_seen_all()) return false;
    const auto whole = described();
    return !std::ranges::all_of(typing_->options.columns,
                                [&](const std::string& name) { return whole->find(name).has_value(); });
}

/// A chosen JSON key has a column even if no row has it. As with one input, that is an error if the samples prove it.
void table_pass::require_chosen_keys() const {
    const column_shape* const unmet = find_unmet_key(learner_.table());
    if (unmet == nullptr) return;
    const reporter& report = learner_.first_input();
    const std::string what = concat(report.option("columns"), " names ", in_quotes(unmet->name), ", but no row has ");
    if (has_seen_all_keys_) throw report.error(fault_kind::header, {}, what + "that key in any of the files");
    if (typing_->how.reads_rows && typing_->how.use != batch_use::none && rows_ != typing_->options.max_rows)
        notices_.add(notice_pool::subject::column, "unmet key", what + "a value for that key in any of the files");
}

void table_pass::require_named_columns() const {
    // With a single input, the planner checks this itself. With many inputs, any one of them may lack a column.
    if (!has_many_inputs() || typing_->mode.is_pinned || !has_seen_all() || !learner_.has_seen_text()) return;
    const reporter& report = learner_.first_input();
    const auto whole = described();
    const auto require = [&](const std::string& name, const char* option) {
        const auto has_member = [&](const field& each) {
            return is_nested(each.type.id) && starts_path(each.name, name);
        };
        const auto fits = [&](const field& each) { return fits_member_pattern(each.name, name); };
        if (whole->find(name) || std::ranges::any_of(*whole, has_member) || std::ranges::any_of(*whole, fits)) return;
        // Only the columns that were chosen are known.
        const std::string others = typing_->options.columns.empty() ? "; the columns are " + list_names(*whole) : "";
        throw report.error(fault_kind::header, {},
                           concat(report.option(option), " names ", in_quotes(name),
                                  ", but no file has a column of that name", others));
    };
    for (const std::string& name : typing_->options.columns) require(name, "columns");
    require_chosen_keys();
    if (!typing_->options.columns.empty()) return;
    for (const field& given : typing_->options.schema) require(given.name, "schema");
    for (const auto& each : typing_->options.column_formats) require(each.first, "column_formats");
}

std::optional<table_product> table_pass::finish() {
    close_input();
    common_columns_.require_any();
    if (typing_->how.use == batch_use::none || must_restart()) return std::nullopt;
    if (all_blank_rows_.total != 0) {
        const table_shape& table = learner_.table();
        const bool may_be_nulls = table.named_by == table_shape::names::header && table.columns().size() == 1 &&
                                  typing_->options.columns.empty();
        notices_.add(
            notice_pool::subject::rows, "empty rows",
            concat(all_blank_rows_.who(), ": skipped ", count_of(all_blank_rows_.total, "empty row"),
                   may_be_nulls ? "; if those are missing values, " + input_->report.enable("keep_empty_rows") : ""));
    }
    if (all_rejects_.total != 0) {
        notices_.add(notice_pool::subject::rows, "rejects",
                     concat(all_rejects_.who(), ": ", count_of(all_rejects_.total, "reject"),
                            typing_->options.on_error == on_error::skip ? ", skipped" : ", made null or skipped"));
    }
    if (has_used_any_ || described()->empty()) return std::nullopt;
    column_arena arena{column_arena::use::streaming};
    table_product none;
    none.batch = table_builder{described()}.finish(0, arena);
    if (typing_->how.into != nullptr) none.folded = typing_->how.into->map(batch{none.batch});
    return none;
}

} // namespace millrace::detail
