#include "flow/read/known_columns.hpp"

#include "infer/hints.hpp"

namespace millrace::detail {
namespace {

void tell_of_offsets(const column_shape& column, const column_hints& hints, notice_pool& notices) {
    for (const column_shape& child : column.children) {
        if (is_nested(column.rule.type.id)) tell_of_offsets(child, hints, notices);
    }
    data_type type = column.rule.type;
    if (!column.given || type.id != type_id::timestamp || std::exchange(type.utc, true) ||
        !column.seen.has(evidence::offset))
        return;
    notices.add(notice_pool::subject::column, "offsets of " + column.name,
                concat(hints.report.input_name, ": in ", in_quotes(column.name),
                       ", times with an offset were shifted to UTC beside times without; ", "if those are in UTC too, ",
                       hints.to_change_type(type)));
}

} // namespace

void known_columns::tell(const table_shape& columns, const value_syntax& syntax, notice_pool& notices) const {
    if (keeps_rows_whole(columns)) {
        return notices.add(
            notice_pool::subject::column, "whole rows",
            concat(first_input.input_name, ": the rows have more than ", most_row_keys(columns),
                   " different keys, which look like data, so each row is kept whole in the json column ",
                   in_quotes(whole_row_name), "; ", first_input.option("columns"), " chooses keys"));
    }
    notes.tell(columns, syntax, notices);
    for (const column_shape& column : columns.columns())
        tell_of_offsets(column, {syntax, first_input, column.name}, notices);
}

void known_columns::require_format(const table_format& other, const reporter& report) const {
    if (format == nullptr || &other == format) return;
    throw usage_error{concat(report.input_name, " is ", other.name(), " and ", first_input.input_name, " is ",
                             format->name(), "; read them separately, or name the format of all with ",
                             report.option("format"))};
}

const table_shape* known_columns::evidence_of_input(const std::string& name, std::size_t index) const {
    auto found = inputs.find({name, index});
    if (found == inputs.end()) found = inputs.find({name, std::string::npos});
    return found != inputs.end() ? &found->second : nullptr;
}

} // namespace millrace::detail
