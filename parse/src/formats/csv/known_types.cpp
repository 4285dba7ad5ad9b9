#include "formats/csv/known_types.hpp"

namespace millrace::detail {
namespace {

bool type_holds(data_type wide, data_type narrow) noexcept {
    return wide == narrow || wide.id == type_id::string ||
           (wide.id == type_id::float64 && narrow.id == type_id::int64) ||
           (wide.id == type_id::timestamp && !wide.utc && narrow.id == type_id::date) ||
           (wide.id == type_id::timestamp && narrow.id == type_id::timestamp && wide.nanoseconds &&
            wide.utc == narrow.utc);
}

template <std::predicate<std::string_view> Test>
bool all_sampled_values(sample_rows from, const column_plan& column, Test test) {
    return std::ranges::all_of(from.rows, [&](std::size_t row) {
        const cell_text cell = as_value(from.records.cell(row, column.field), from.records.grammar(),
                                        from.records.syntax(), column.quoted_empty_is_null);
        return cell.null || test(cell.text);
    });
}

} // namespace

bool widen_column(column_shape& known, const column_shape& seen) {
    if (!seen.has_values || !known.rule.inferred) return false;
    if (known.has_values && type_holds(known.rule.type, seen.rule.type)) return false;
    if (!known.has_values || type_holds(seen.rule.type, known.rule.type)) {
        known.rule = seen.rule;
    } else {
        known.rule.type = type_id::string;
    }
    known.has_values = true;
    return true;
}

column_shape adopt_known_type(sample_rows from, const std::string& name, const plan_request& request,
                              column_plan& column) {
    column_shape found{name, column, true, {}};
    if (request.one_of_many && column.type.id == type_id::string)
        found.has_values = !all_sampled_values(from, column, [](std::string_view) { return false; });
    const column_shape* const known = request.known != nullptr ? request.known->find(name) : nullptr;
    if (known == nullptr) return found;

    const bool reads_by_itself = column.type.id != type_id::string && type_holds(known->rule.type, column.type);
    const auto fits_known = [&](std::string_view text) { return fits(text, known->rule, from.records.syntax()); };
    if (known->rule.type.id != type_id::string && (request.like_first || !reads_by_itself) &&
        all_sampled_values(from, column, fits_known)) {
        static_cast<value_rule&>(column) = found.rule = known->rule;
    }
    column.type = known->rule.type;
    return found;
}

} // namespace millrace::detail
