#include "flow/read/table_pass.hpp"

#include "table/table_builder.hpp"

namespace millrace::detail {
namespace {

bool is_spelled_like(const column_shape& one, const column_shape& other) {
    value_rule retyped = one.rule;
    retyped.type = other.rule.type;
    return !one.has_values || retyped == other.rule;
}

/// Whether `path` goes on into that column, as "user.id" and "tags[]" do.
bool starts_path(std::string_view column, std::string_view path) noexcept {
    return path.starts_with(column) && path.find_first_of(".[", column.size()) == column.size();
}

} // namespace

known_columns& table_pass::own_knowledge() {
    if (learned_) return *learned_;
    learned_ = first_->known ? std::make_shared<known_columns>(*first_->known) : std::make_shared<known_columns>();
    if (!first_->known) {
        for (const column_shape& column : first_->plan->findings())
            learned_->absorb(*first_->format, column, {first_->report, {}, {}}, unlimited);
    }
    return *learned_;
}

bool table_pass::absorb(const column_shape& seen, const known_columns::cause& why) {
    known_columns& known = own_knowledge();
    if (!known.absorb(*input_->format, seen, why, options_.max_columns)) return false;
    changed_ = true;
    risky_ = risky_ || !is_text(known.shape().find(seen.name)->rule.type.id);
    return true;
}

// The first input's plan may only have the wrong spelling for this one, so its own sample is asked first.
bool table_pass::needs_own_sample(const column_shape& needed) const {
    if (input_->sampled || needed.rule.type.id != type_id::string) return false;
    const column_shape* const planned = first_->known->shape().find(needed.name);
    return planned != nullptr && !is_text(planned->rule.type.id);
}

void table_pass::absorb_misfit(const widening& found) {
    if (found.only_doubts_plan) {
        doubts_shared_plan_ = doubts_shared_plan_ || !input_->sampled;
        return;
    }
    // Which other misfits the wrong plan reports depends on where the blocks were cut. The next pass finds them.
    if (!input_->sampled && learned_ && learned_->sampled_inputs.contains(input_->where.index)) return;
    if (needs_own_sample(found.needed)) {
        own_knowledge().sampled_inputs.insert(input_->where.index);
        changed_ = risky_ = true;
    } else if (!absorb(found.needed, {input_->report, found.where, found.text}) && !must_repeat()) {
        unexplained_ = std::make_exception_ptr(
            input_->report.error(fault_kind::inferred_type, found.where,
                                 concat(in_quotes(found.text), " is not spelled like the rest of its column; name the ",
                                        "column's type with ", input_->report.option("schema")),
                                 found.needed.name));
    }
}

bool table_pass::has_respelled() const {
    if (!learned_ || !first_->known) return false;
    return std::ranges::any_of(first_->known->shape().columns(), [this](const column_shape& before) {
        const column_shape& now = *learned_->shape().find(before.name);
        return !is_text(now.rule.type.id) && !is_spelled_like(before, now);
    });
}

std::shared_ptr<const known_columns> table_pass::learned() {
    if (unexplained_ && !changed_) std::rethrow_exception(unexplained_);
    return learned_ ? learned_ : first_->known;
}

void table_pass::note_missing(const table_opening& opened) {
    std::vector<field> untold;
    for (const std::string& name : opened.missing) {
        if (told_missing_.insert(name).second) untold.emplace_back(name, type_id::string);
    }
    if (untold.empty()) return;
    notices_.push_back(concat(opened.report.input_name, ": has no column", untold.size() == 1 ? " " : "s ",
                              list_names(untold), "; a column is null in the rows of each file that lacks it"));
}

void table_pass::open_input(std::unique_ptr<table_opening> opened) {
    if (input_) sum_up_input();
    const bool has_notices = !opened->notices.empty();
    std::ranges::move(opened->notices, std::back_inserter(notices_));
    blank_rows_ = opened->blank_rows;
    has_seen_text_ = has_seen_text_ || !opened->is_empty;
    input_ = std::move(opened);
    if (!first_) {
        first_ = input_;
        if (first_->known) std::ranges::move(first_->known->notices(), std::back_inserter(notices_));
    }
    note_missing(*input_);
    if (input_->where.count == 1 || !input_->sampled) return;

    const known_columns::cause why{input_->report, {}, {}};
    const std::vector<column_shape> findings = input_->plan->findings();
    for (const column_shape& column : findings) {
        if (absorb(column, why) && kind() == pass_kind::delivering)
            throw why.report.error(fault_kind::header, {}, "the file changed while the table was being read",
                                   column.name);
    }
    // Inference costs as much as reading a small file, so it is done again only where it has found something.
    if (kind() != pass_kind::headers) return;
    if (has_notices || !std::ranges::equal(findings, first_->plan->findings(), is_spelled_like))
        own_knowledge().sampled_inputs.insert(input_->where.index);
}

/// Gives the number of rows that count, which may be more than the batch has.
std::uint64_t table_pass::apply_limits(table_product& part) {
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
                               "; raise ", input_->report.option("max_errors"), " to go on)"),
                        last.kind, last.line, last.field, last.offset, input_->report.input_path});
    }
    if (rows < data.rows || rejects < data.rejects.size()) {
        data.set_rows(std::min<std::uint64_t>(rows, data.rows));
        data.rejects.erase(data.rejects.begin() + static_cast<std::ptrdiff_t>(rejects), data.rejects.end());
        if (part.folded) part.folded = into_->map(batch{part.batch}); // It was made from too much.
    }
    rows_ += data.rows;
    rejects_ += rejects;
    blank_rows_ += part.blank_rows;
    return rows;
}

bool table_pass::accept(table_product& part) {
    if (part.opening) {
        open_input(std::move(part.opening));
        return false;
    }
    const std::uint64_t counted_rows = apply_limits(part);
    for (const widening& found : part.widenings) {
        if (found.row < counted_rows + (found.only_doubts_plan && too_many_errors_ ? 1 : 0)) absorb_misfit(found);
    }
    for (decoded_block::remark& each : part.remarks) {
        if (each.row < counted_rows && told_topics_.insert(std::move(each.topic)).second)
            notices_.push_back(std::move(each.notice));
    }
    const bool has_content = part.batch->rows != 0 || !part.batch->rejects.empty();
    delivered_any_ = delivered_any_ || has_content;
    return has_content;
}

bool table_pass::wants_more() const {
    if (too_many_errors_) std::rethrow_exception(too_many_errors_);
    return !first_ || kind() == pass_kind::headers || rows_ != options_.max_rows;
}

void table_pass::sum_up_input() {
    const std::string& name = input_->report.input_name;
    if (blank_rows_ != 0 && rows_ != options_.max_rows)
        notices_.push_back(concat(name, ": skipped ", count_of(blank_rows_, "empty row")));
    if (rejects_ != rejects_before_input_) {
        notices_.push_back(concat(name, ": ", count_of(rejects_ - rejects_before_input_, "reject"),
                                  options_.on_error == on_error::skip ? ", skipped" : ", made null or skipped"));
    }
    blank_rows_ = 0;
    rejects_before_input_ = rejects_;
    told_topics_.clear();
}

std::shared_ptr<const schema> table_pass::columns_so_far() const {
    return whole_schema((learned_ ? *learned_ : *first_->known).shape(), options_, first_->report);
}

bool table_pass::may_have_missed_columns() const {
    if (has_seen_all()) return false;
    const auto whole = columns_so_far();
    return !std::ranges::all_of(options_.columns,
                                [&](const std::string& name) { return whole->find(name).has_value(); });
}

void table_pass::require_named_columns() const {
    // One input's planner checks this itself. Of many, each may lack a column.
    if (input_->where.count == 1 || !has_seen_all() || !has_seen_text_) return;
    const reporter& report = first_->report;
    const auto whole = columns_so_far();
    const auto require = [&](const std::string& name, const char* option) {
        const auto has_member = [&](const field& each) {
            return is_nested(each.type.id) && starts_path(each.name, name);
        };
        if (whole->find(name) || std::ranges::any_of(*whole, has_member)) return;
        // Only the columns that were chosen are known.
        const std::string others = options_.columns.empty() ? "; the columns are " + list_names(*whole) : "";
        throw report.error(fault_kind::header, {},
                           concat(report.option(option), " names ", in_quotes(name),
                                  ", but no file has a column of that name", others));
    };
    for (const std::string& name : options_.columns) require(name, "columns");
    if (!options_.columns.empty()) return;
    for (const field& given : options_.schema) require(given.name, "schema");
    for (const auto& each : options_.column_formats) require(each.first, "column_formats");
}

std::optional<table_product> table_pass::finish() {
    sum_up_input();
    if (must_repeat()) return std::nullopt;
    if (delivered_any_ || described().empty() || kind() == pass_kind::headers) return std::nullopt;
    column_arena arena{column_arena::use::streaming};
    table_product none;
    none.batch = table_builder{first_->described}.finish(0, arena);
    if (into_ != nullptr && kind() == pass_kind::delivering) none.folded = into_->map(batch{none.batch});
    return none;
}

} // namespace millrace::detail
