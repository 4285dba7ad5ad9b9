#include "infer/shape_policy.hpp"

#include "infer/policy.hpp"
#include "values/time_formats.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

/// Estimates how many keys the widest object at a place could have, including the keys of the objects inside it.
std::size_t keys_filled(const column_shape& shape) noexcept {
    std::size_t most_within = 0;
    for (const column_shape& child : shape.children) most_within = std::max(most_within, keys_filled(child));
    return std::min<std::size_t>(shape.seen.widest_object * (1 + most_within), std::size_t{1} << 24U);
}

/// Counts the nested columns that take up a row whenever this column does.
std::size_t members_within(const column_shape& shape) noexcept {
    if (shape.rule.type.id != type_id::structure) return 0;
    std::size_t count = shape.children.size();
    for (const column_shape& member : shape.children) count += members_within(member);
    return count;
}

// Each member takes room in every row, so the number of members allowed depends on how many keys a single object has.
// Keys can also be data at several levels at once, with only a few keys at each level.
bool has_data_for_keys(const column_shape& shape) noexcept {
    constexpr std::size_t always_allowed = 100;
    constexpr std::size_t for_each_key = 16;
    return shape.children.size() > std::max(always_allowed, for_each_key * shape.seen.widest_object) ||
           members_within(shape) > for_each_key * std::max(always_allowed, keys_filled(shape));
}

void resolve_nested(column_shape& column, const value_syntax& syntax, typing_mode mode) {
    for (column_shape& child : column.children) resolve(child, syntax, mode);
    // Few Arrow readers accept a struct with no members. In both cases the json column may yet become a struct.
    if (column.rule.inferred && column.rule.type.id == type_id::structure &&
        (column.children.empty() || has_data_for_keys(column))) {
        column.rule.type = type_id::json;
        column.watch = watch::all;
    }
}

/// Each input has its own format, and the column gets the type that holds the values of all the inputs.
value_rule resolve_apart(const column_shape& column, const column_terms& terms, typing_mode mode) {
    const value_rule joined =
        resolve(merge(column.apart, mode.is_pinned ? evidence{} : without_format(column.own, terms)), terms);
    value_rule rule = joined;
    const value_rule own = resolve(column.own, terms);
    if (joined.type.id == type_id::string || !column.own.has(evidence::value) || own.type.id == type_id::string)
        return rule;
    rule.marks = own.marks;
    rule.time_format = own.time_format;
    rule.format_is_proven = own.format_is_proven;
    return rule;
}

watch choose_watch(const column_shape& column, const column_terms& terms, typing_mode mode) {
    const value_rule& rule = column.rule;
    if (rule.inferred && (rule.type.id == type_id::decimal || (mode.is_thorough && rule.type.id == type_id::float64)))
        return watch::all;
    if (column.is_apart && rule.type.id == type_id::string && !column.apart.has_candidates()) return watch::none;
    // If a later input disagrees, what counts is whether this input would have proven the format by itself.
    const bool counts_alone =
        column.is_apart || has_proven_format(rule) ||
        (column.seen.has(evidence::semicolons) && column.seen.has(evidence::mark) && is_number(rule.type.id));
    return (counts_alone ? needs_every_value(column.own, rule, column.terms_alone(terms.syntax))
                         : needs_every_value(column.seen, rule, terms))
               ? watch::until_settled
               : watch::none;
}

} // namespace

void resolve(column_shape& column, const value_syntax& syntax, typing_mode mode) {
    const column_terms terms = column.terms(syntax);
    column.is_apart = !column.seen.has(evidence::json) && files_disagree(column.seen, terms);
    column.rule =
        column.is_apart ? resolve_apart(column, column.terms_alone(syntax), mode) : resolve(column.seen, terms);
    column.watch = choose_watch(column, terms, mode);
    resolve_nested(column, syntax, mode);
    if (mode.is_pinned) column.watch = watch::none;
    if (!mode.may_widen) column.rule.checks_offsets = false;
}

bool shows_point(const column_shape& column, const value_syntax& syntax) {
    const evidence& facts = column.seen;
    if (!facts.has(evidence::semicolons) || !facts.has(evidence::mark) || facts.numbers_with(1) == 0) return false;
    return candidate_rules(facts, column.terms(syntax)).size() == 1;
}

void resolve(table_shape& table, const value_syntax& syntax, typing_mode mode) {
    const auto shows = [&](const column_shape& column) { return shows_point(column, syntax); };
    const bool is_shown = std::ranges::any_of(table.columns(), shows);
    for (column_shape& column : table.columns()) {
        column.point_is_shown = is_shown;
        resolve(column, syntax, mode);
    }
}

bool keeps_meaning(const column_shape& before, const column_shape& after, const value_syntax& syntax) {
    const value_rule& was = before.rule;
    const value_rule& now = after.rule;
    if (before.keys != after.keys && (before.given || before.seen.has(evidence::value))) return false;
    if (was.type.id == type_id::string || now.type.id == type_id::string) return true;
    // Taken by itself, an earlier input may have meant its 1.234 to have a decimal point.
    if (after.is_apart && !before.is_apart && was.marks && was.marks->thousands == ".") return false;
    const evidence& read = after.is_apart ? before.own : before.seen;
    if (!read.has(evidence::value)) return true;
    if (!is_number(was.type.id)) return !swaps_day_and_month(was.time_format, now.time_format);
    return !read.has(evidence::mark) || was.decimal(syntax) == now.decimal(syntax);
}

std::size_t most_row_keys(const table_shape& table) noexcept {
    constexpr std::size_t always_allowed = 1024;
    constexpr std::size_t for_each_key = 64;
    return std::max(always_allowed, for_each_key * table.widest_row);
}

} // namespace millrace::detail
