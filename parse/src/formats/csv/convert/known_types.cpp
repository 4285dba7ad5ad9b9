#include "formats/csv/convert/known_types.hpp"

#include "values/time_formats.hpp"

namespace millrace::detail {
namespace {

bool type_holds(data_type wide, data_type narrow) noexcept {
    return wide == narrow || wide.id == type_id::string ||
           (wide.id == type_id::float64 && narrow.id == type_id::int64) ||
           (wide.id == type_id::timestamp && !wide.utc && narrow.id == type_id::date) ||
           (wide.id == type_id::timestamp && narrow.id == type_id::timestamp && wide.nanoseconds &&
            wide.utc == narrow.utc);
}

/// Whether `seen` has what the spelling of `known` has left open: a thousands mark, or more of a clock.
bool extends_spelling(const value_rule& seen, const value_rule& known) noexcept {
    if (seen.format_is_proven && known.format_is_proven) return adds_clock_parts(seen.time_format, known.time_format);
    if (!seen.marks || seen.marks->thousands.empty()) return false;
    return !known.marks || (known.marks->thousands.empty() && known.marks->decimal == seen.marks->decimal);
}

/// Files that start like the first still need its spelling when another file has widened the type.
value_rule with_spelling_kept(value_rule wider, const value_rule& known) {
    if (wider.type.id == type_id::string) return wider;
    if (!wider.marks) wider.marks = known.marks;
    if (known.format_is_proven && !extends_spelling(wider, known)) {
        wider.time_format = known.time_format;
        wider.format_is_proven = true;
    }
    return wider;
}

std::ptrdiff_t count_misfits(sample_rows from, const column_plan& column) {
    return std::ranges::count_if(from.rows, [&](std::size_t row) {
        const cell_text cell = from.value(row, column);
        return !cell.null && !fits(cell.text, column, from.records.syntax());
    });
}

/// Says whether the sampled values fit. A given type may have bad values, and then only needs no more of them.
bool adopt_spelling(sample_rows from, const value_rule& known, column_plan& column) {
    column_plan trial = column;
    static_cast<value_rule&>(trial) = known;
    if (!reads_all(from, trial) && (column.inferred || count_misfits(from, trial) > count_misfits(from, column)))
        return false;
    column = std::move(trial);
    return true;
}

/// Files that start alike are read as one, so a spelling that they share may grow: "2,5" and then "1.234".
bool continue_spelling(sample_rows from, const value_rule& known, column_plan& column) {
    column_plan trial = column;
    static_cast<value_rule&>(trial) = known;
    if (!column.inferred || !widen_for_sample(from, trial)) return false;
    column = std::move(trial);
    return true;
}

} // namespace

bool widen_column(column_shape& known, const column_shape& seen) {
    if (!seen.has_values || !known.rule.inferred) return false;
    if (!known.has_values) {
        known.rule = seen.rule;
    } else if (const data_type type = known.rule.type; type_holds(type, seen.rule.type)) {
        if (type.id == type_id::string || !extends_spelling(seen.rule, known.rule)) return false;
        known.rule = with_spelling_kept(seen.rule, known.rule);
        known.rule.type = type;
    } else if (type_holds(seen.rule.type, known.rule.type)) {
        known.rule = with_spelling_kept(seen.rule, known.rule);
    } else {
        known.rule = {type_id::string, true};
    }
    known.has_values = true;
    return true;
}

settled_column settle_column(sample_rows from, const std::string& name, const plan_request& request,
                             column_plan& column) {
    (column.inferred ? infer_type : choose_spelling)(from, column);
    const column_plan own = column;
    column_shape found{name, own, true, {}};
    // Only files that start alike share their marks. Those of another program could make 1234 of 1.234.
    if (!request.like_first) found.rule.marks.reset();
    if (request.one_of_many && own.inferred && own.type.id == type_id::string)
        found.has_values = !sampled_values{from, own, 1}.texts.empty();

    bool has_adopted = false;
    if (const column_shape* const known = request.known != nullptr ? request.known->find(name) : nullptr) {
        const value_rule& shared = known->rule;
        const bool reads_by_itself =
            own.inferred ? own.type.id != type_id::string && type_holds(shared.type, own.type) : reads_all(from, own);
        const bool may_adopt = request.like_first || (!reads_by_itself && !shared.marks);
        if (shared.type.id != type_id::string && may_adopt) {
            has_adopted =
                adopt_spelling(from, shared, column) || (request.like_first && continue_spelling(from, shared, column));
        }
        if (has_adopted) found.rule = column;
        column.type = shared.type;
    }
    // What has been widened to text is no longer read in the spelling that it had proven.
    if (column.type.id == type_id::string && own.type.id != type_id::string) return {std::move(found), {}};
    return {std::move(found), notice_for(from, has_adopted ? column : own, name)};
}

} // namespace millrace::detail
