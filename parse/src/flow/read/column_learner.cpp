#include "flow/read/column_learner.hpp"

#include "flow/read/widening.hpp"
#include "infer/hints.hpp"
#include "infer/policy.hpp"

namespace millrace::detail {
namespace {

/// Whether an input's own evidence could decide the input's format, should the inputs disagree.
bool is_worth_keeping(const column_shape& column, const column_terms& terms) {
    const evidence& own = column.own;
    if (own.has(evidence::long_plus | evidence::bare_exponent) ||
        (own.has(evidence::semicolons) && own.has(evidence::mark)))
        return true;
    return has_proven_format(resolve(own, terms));
}

/// A streaming read keeps the zone that a given timestamp column started with, and still converts the times of the
/// other kind.
void keep_zone(const column_shape& before, column_shape& after) noexcept {
    constexpr std::uint32_t zones = evidence::offset | evidence::local;
    if (before.rule.type.id != type_id::timestamp) return;
    for (evidence* const facts : {&after.seen, &after.own})
        facts->seen = (facts->seen & ~zones) |
                      (before.rule.type.utc ? evidence::offset : evidence::local | (before.seen.seen & zones));
}

std::size_t columns_within(const column_shape& column) noexcept {
    std::size_t count = column.rule.type.id == type_id::structure ? column.children.size() : 0;
    for (const column_shape& child : column.children)
        count += is_nested(column.rule.type.id) ? columns_within(child) : 0;
    return count;
}

} // namespace

column_learner::column_learner(const table_typing& typing, const table_opening& first)
    : typing_{typing}, known_{typing.how.earlier ? *typing.how.earlier : known_columns{}}, input_{&first} {
    // The lane has already resolved these columns, and a pinned plan accepts no new evidence.
    if (!typing.how.earlier) unchanged_ = first.typed.get()->columns;
    if (typing.how.earlier && typing.mode.is_pinned) known_.table = *first.typed.get()->columns;
    if (typing.how.earlier) resolve(known_.table, typing.syntax, typing.mode);
    for (const column_shape& column : table().columns()) {
        column_count_ += 1 + columns_within(column);
        showing_point_ += shows_point(column, typing.syntax) ? 1 : 0;
    }
    known_.notes.forget_counts();
    check_limits({.shown = {}});
}

table_shape& column_learner::table_to_change() {
    if (unchanged_) known_.table = *unchanged_;
    unchanged_.reset();
    if (std::exchange(owes_merge_, false)) merge_own_evidence();
    return known_.table;
}

const known_columns& column_learner::known() {
    table_to_change();
    return known_;
}

void column_learner::open_input(const table_opening& opened) {
    input_ = &opened;
    input_has_rows = input_has_news_ = false;
    if (opened.is_empty) return;
    known_.require_format(*opened.format, opened.report);
    if (std::exchange(known_.format, opened.format) == nullptr) {
        known_.first_input = opened.report;
        const table_shape::names named_by = opened.plan->sampled().named_by;
        if (table().named_by != named_by) table_to_change().named_by = named_by;
    }
    if (typing_.options.plan) return;
    if (!known_.layout || *known_.layout != opened.plan->layout())
        known_.layout = input_layout::common(known_.layout.value_or(opened.plan->layout()), opened.plan->layout());

    if (auto refused = absorb_widest_row(opened.own->widest_row)) throw std::move(*refused);
    // A pass that was cut short by max_rows is followed by a pass that only looks for the selected columns that were
    // missed.
    const bool takes_all = typing_.how.reads_rows || !typing_.how.earlier;
    const bool is_known = !typing_.how.earlier && opened.where.index == 0;
    for (std::size_t at = 0; at < opened.own->columns().size(); ++at) {
        const column_shape& column = opened.own->columns()[at];
        if (!is_known && (takes_all || table().find(column.name, opened.own.get()) == nullptr)) {
            if (auto refused = absorb({.shown = column}, opened.own.get())) throw std::move(*refused);
        }
        if (at < opened.column_notices.size() && !opened.column_notices[at].empty())
            known_.notes.add_from_sample(table().find(column.name, opened.own.get())->name, column,
                                         opened.column_notices[at]);
    }
    input_has_news_ = false;
    if (opened.where.count > 1) count_lacks(opened);
}

void column_learner::count_lacks(const table_opening& opened) {
    known_.notes.count_input(opened.report.input_name);
    const table_shape& own = opened.plan->sampled();
    if (own.named_by != table_shape::names::header || own.columns().size() == table().columns().size()) return;
    for (const column_shape& column : table().columns()) {
        if (own.find(column.name, &table()) == nullptr && opened.own->find(column.name) == nullptr)
            known_.notes.add_lack(column.name, opened.report.input_name);
    }
}

void column_learner::close_input() {
    if (typing_.mode.is_pinned) return;
    // The merge changes no rule unless inputs disagree, so with a single input the merge can wait until it is needed.
    owes_merge_ = true;
    if (!unchanged_ || input_->where.count > 1 || std::ranges::any_of(table().columns(), &column_shape::is_apart))
        table_to_change();
}

void column_learner::merge_own_evidence() {
    for (column_shape& column : known_.table.columns()) {
        if (!column.own.has(evidence::value) || column.seen.has(evidence::json)) continue;
        const column_terms terms = column.terms_alone(typing_.syntax);
        if (input_->where.count > 1 && is_undecided(column.own, terms)) ambiguous_.insert(column.name);
        if (input_has_news_ && is_worth_keeping(column, terms)) {
            table_shape& kept = known_.inputs[{input_->report.input_name, input_->where.index}];
            column_shape* const earlier = kept.find(column.name);
            (earlier != nullptr ? *earlier : kept.add({.name = column.name})).own = column.own;
        }
        // A part of an input says nothing of how the whole would be read by itself.
        const evidence alone = typing_.options.byte_range ? evidence_of_text() : without_format(column.own, terms);
        has_table_news = merge(column, {.name = {}, .apart = alone}) || has_table_news;
        column.own = {};
        if (column.is_apart) resolve(column, typing_.syntax, typing_.mode);
    }
}

std::optional<parse_error> column_learner::absorb(const finding& found, const table_shape* beside) {
    if (typing_.mode.is_pinned && !found.is_misfit) return std::nullopt;
    if (owes_merge_) table_to_change();
    const column_shape* before = table().find(found.shown.name, beside);
    if (before == nullptr) return add(found);

    column_shape after = *before;
    bool is_table_news = merge(after, found.shown);
    after.point_is_shown = showing_point_ != 0;
    is_table_news = is_table_news || after.point_is_shown != before->point_is_shown;
    if (!is_table_news && after.own == before->own && !typing_.mode.is_pinned) return std::nullopt;
    column_shape* const changed = table_to_change().find(found.shown.name, beside);
    before = changed;
    if (after.given && !typing_.mode.may_widen) keep_zone(*before, after);
    resolve(after, typing_.syntax, typing_.mode);

    const bool is_visible = !keeps_rows_whole(known_.table);
    const bool has_same_type = before->to_field() == after.to_field();
    // In an input that was not sampled, the rows that a plain rule parsed have left no evidence of their own.
    const bool has_unseen_rows = input_has_rows && after.is_apart && !before->own.has(evidence::value) &&
                                 has_proven_format(after.rule) && !has_proven_format(before->rule) && !before->is_apart;
    const bool has_same_meaning = keeps_meaning(*before, after, typing_.syntax) && !has_unseen_rows;
    if (typing_.mode.is_pinned || (is_visible && !(has_same_meaning && has_same_type) && !can_follow(*before, after)))
        return refusal(found, before, after);

    if (is_visible && !has_same_meaning) stale.insert(after.name);
    has_changed = has_changed || (is_visible && !(has_same_meaning && has_same_type));
    may_lack_digits =
        may_lack_digits || (before->rule.type.id == type_id::float64 && after.rule.type.id == type_id::decimal);
    has_new_rules = has_new_rules || !has_same_type || before->rule != after.rule || before->keys != after.keys;
    if (!has_same_type || proven_format(after.rule) != proven_format(before->rule) ||
        !before->seen.has(evidence::value))
        known_.notes.add_change(after.name, before, {input_->report, found.where, found.text});
    has_own_news = input_has_news_ = true;
    has_table_news = has_table_news || is_table_news;
    column_count_ = column_count_ + columns_within(after) - columns_within(*before);
    const bool showed_point = shows_point(*before, typing_.syntax);
    *changed = std::move(after);
    check_limits(found);
    return count_point(showed_point, shows_point(*before, typing_.syntax), found);
}

std::optional<parse_error> column_learner::add(const finding& found) {
    column_shape added = found.shown;
    added.point_is_shown = showing_point_ != 0;
    resolve(added, typing_.syntax, typing_.mode);
    const table_shape& table = table_to_change();
    const bool was_whole = keeps_rows_whole(table);
    const bool is_last =
        table.named_by == table_shape::names::all_keys && table.columns().size() == most_row_keys(table);
    const bool must_read_again = is_last && typing_.how.use == batch_use::kept && !typing_.can_read_again;
    if (!was_whole && (!typing_.mode.may_widen || must_read_again)) return refusal(found, nullptr, added);

    if (!found.text.empty()) known_.notes.add_change(added.name, nullptr, {input_->report, found.where, found.text});
    if (table.named_by == table_shape::names::header) known_.notes.add_lack_so_far(added.name);
    column_count_ += 1 + columns_within(added);
    const column_shape& column = known_.table.add(std::move(added));
    has_own_news = has_table_news = true;
    has_changed = has_changed || !was_whole;
    has_new_rules = has_new_rules || !was_whole;
    check_limits(found);
    return count_point(false, shows_point(column, typing_.syntax), found);
}

std::optional<parse_error> column_learner::absorb_widest_row(std::uint32_t keys) {
    if (keys <= table().widest_row || typing_.mode.is_pinned) return std::nullopt;
    const bool was_whole = keeps_rows_whole(table_to_change());
    const std::uint32_t before = std::exchange(known_.table.widest_row, keys);
    has_own_news = has_table_news = true;
    if (was_whole == keeps_rows_whole(known_.table)) return std::nullopt;
    has_changed = has_new_rules = true;
    if (typing_.mode.may_widen && (typing_.how.use != batch_use::kept || typing_.can_read_again)) return std::nullopt;
    known_.table.widest_row = before;
    return input_->report.error(
        fault_kind::inferred_type, {},
        concat("a row of ", keys,
               " keys shows that the keys are columns and not data, and this reader cannot go back; ",
               input_->report.set("columns", reporter::literal(whole_row_name))));
}

std::optional<parse_error> column_learner::count_point(bool showed, bool shows, const finding& found) {
    // The other columns change when the first column shows a decimal point, and again when the last such column turns
    // out to be text.
    if (showed == shows) return std::nullopt;
    const std::size_t others = shows ? showing_point_++ : --showing_point_;
    if (others != 0) return std::nullopt;
    for (const column_shape& column : known_.table.columns()) {
        if (auto refused = absorb({.shown = {.name = column.name}, .where = found.where, .text = found.text}))
            return refused;
    }
    return std::nullopt;
}

bool column_learner::can_follow(const column_shape& before, const column_shape& after) const {
    if (!typing_.mode.may_widen) return false;
    if (typing_.how.use != batch_use::kept || typing_.can_read_again) return true;
    return keeps_meaning(before, after, typing_.syntax) && widens_in_memory(before, after);
}

parse_error column_learner::refusal(const finding& found, const column_shape* before, const column_shape& after) const {
    const reporter& report = input_->report;
    const std::string what = found.text.empty() ? "a later value" : in_quotes(found.text);
    if (typing_.options.plan) {
        return report.error(fault_kind::inferred_type, found.where,
                            concat(before != nullptr ? concat(what, " does not fit the plan's ", describe(before->rule))
                                                     : "the plan has no such column",
                                   "; inspect this input too"),
                            after.name);
    }
    const bool is_stream = typing_.how.use == batch_use::delivered && !typing_.mode.is_pinned;
    const std::string way_on = is_stream ? "; to widen from here on, " + report.enable("allow_schema_change") : "";
    if (const auto& own = found.refusal)
        return {own->what() + way_on, own->kind(), own->line(), own->field(), own->offset(), report.input_path};

    const bool is_misfit = found.is_misfit && before != nullptr && !before->given && !is_nested(before->rule.type.id);
    const std::string cause = before == nullptr ? "the first rows have no such column"
                              : is_misfit ? is_not_a(found.text, before->rule) + ", which the first rows suggested"
                                          : concat(what, " shows that the column is ", describe(after.rule));
    const column_hints hints{typing_.syntax, report, after.name};
    const std::string remedy = after.given ? hints.to_give_format(after.rule) : hints.to_give_column(after);
    return report.error(fault_kind::inferred_type, found.where,
                        concat(cause, ", and this reader cannot go back", remedy.empty() ? "" : "; ", remedy, way_on),
                        after.name);
}

parse_error column_learner::refusal_to_go_back() const {
    const column_shape& column = *table().find(*stale.begin());
    const column_notes::cause* const why = known_.notes.last_cause(column.name);
    return refusal(
        {.shown = {}, .where = why != nullptr ? why->where : place{}, .text = why != nullptr ? why->text : ""}, &column,
        column);
}

void column_learner::check_limits(const finding& found) const {
    const table_options& options = typing_.options;
    const reporter& report = input_->report;
    const bool is_whole = keeps_rows_whole(table());
    if (is_whole ? options.schema.empty() && most_row_keys(table()) < options.max_columns
                 : column_count_ <= options.max_columns)
        return;
    if (table().named_by != table_shape::names::all_keys) {
        throw report.error(
            fault_kind::limit, found.where,
            concat("the table has more than ", options.max_columns, " columns; raise ", report.option("max_columns")),
            found.shown.name);
    }
    throw report.error(fault_kind::limit, found.where,
                       concat("the rows have more than ",
                              is_whole ? std::min(most_row_keys(table()), options.max_columns) : options.max_columns,
                              " different keys, past ", report.option("max_columns"),
                              " or too many for rows this short; choose some with ", report.option("columns"),
                              " or, to keep each row whole as JSON, ",
                              report.set("columns", reporter::literal(whole_row_name))));
}

void column_learner::note_stale(const typed_input& typed) {
    for (const column_shape& before : typed.columns->columns()) {
        const column_shape* const now = table().find(before.name, typed.columns.get());
        if (now != nullptr && !keeps_meaning(before, *now, typing_.syntax)) stale.insert(now->name);
    }
}

bool column_learner::has_undecided_column() const {
    return std::ranges::any_of(table().columns(), [this](const column_shape& column) {
        return is_undecided(column.seen, column.terms(typing_.syntax)) ||
               (column.is_apart && ambiguous_.contains(column.name));
    });
}

} // namespace millrace::detail
