#pragma once

// The policy for what lies beyond one column of one file: JSON's nesting, files that disagree, and what one column
// shows of another.

#include "infer/shape.hpp"

namespace millrace::detail {

/// The name that stands for a whole JSON row.
inline constexpr std::string_view whole_row_name = "$";

/// Beyond this depth, values stay JSON. Arrow's readers refuse types that nest 64 deep.
inline constexpr std::size_t deepest_inferred = 32;

/// What a pass does about evidence that the rules do not allow for.
struct typing_mode {
    bool may_widen = false;   ///< Otherwise a column's type must not change.
    bool is_pinned = false;   ///< A plan has decided everything, so no value is evidence.
    bool is_thorough = false; ///< The evidence will be merged with that of other reads, so every digit counts.
    bool is_partial = false;  ///< Only some columns are read again, and the others are passed over.
    bool may_wait = false;    ///< The input can be read again, so a value with two candidates is not a fault yet.
};

/// Sets the rule of a column, and the rules of all its members and items.
void resolve(column_shape& column, const value_syntax& syntax, typing_mode mode = {});

/// Resolves each column. If any column shows a decimal point, that counts for all the columns.
void resolve(table_shape& table, const value_syntax& syntax, typing_mode mode = {});

/// Whether the column stands between semicolons, and has a point that can only be a decimal point.
bool shows_point(const column_shape& column, const value_syntax& syntax);

/// Whether the rule has marks or a date format that only the values show.
constexpr bool has_proven_format(const value_rule& rule) noexcept { return rule.marks || rule.format_is_proven; }

/// Whether the values that were parsed by the rule of `before` keep their meaning under `after`, though their type may
/// widen.
bool keeps_meaning(const column_shape& before, const column_shape& after, const value_syntax& syntax);

/// Returns the most columns that a JSON table may have, given the number of keys in its widest row.
std::size_t most_row_keys(const table_shape& table) noexcept;

/// Whether the rows have so many different keys that the keys are data, so that each row stays one JSON value.
inline bool keeps_rows_whole(const table_shape& table) noexcept {
    return table.named_by == table_shape::names::all_keys && table.columns().size() > most_row_keys(table);
}

} // namespace millrace::detail
