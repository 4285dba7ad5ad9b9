#include "formats/jsonl/decoding.hpp"

#include "formats/jsonl/paths.hpp"

namespace millrace::detail {

json_decoding::json_decoding(json_settings settings, const table_shape& table, typing_mode how)
    : json_settings{std::move(settings)}, mode{how} {
    if (keeps_rows_whole(table)) {
        columns.push_back(given_shape({std::string{whole_row_name}, type_id::json}));
        sources.push_back({key_path{}});
        watches_rows = table.columns().size() <= never_more_members;
    } else {
        columns = table.columns();
    }
    std::vector<field> fields;
    fields.reserve(columns.size());
    for (column_shape& column : columns) {
        if (table.named_by == table_shape::names::chosen_keys) add_sources(column);
        fields.push_back(column.to_field());
    }
    described = std::make_shared<const schema>(std::move(fields));
    for (const std::string& name : required_names) {
        for (const path_step step : find_path(columns, name)) {
            if (step.is_needed) required.insert(step.shape);
        }
    }
}

void json_decoding::add_sources(column_shape& column) {
    const bool is_found = !column.keys.empty();
    if (!is_found && column.name != whole_row_name) column.keys = split_at_dots(column.name);
    if (!is_found && column.keys.size() > deepest_inferred) column.keys = {column.name};
    std::vector<key_path>& own = sources.emplace_back(1, column.keys);
    if (!may_have_rivals || column.keys.empty()) return;
    for (key_path& other : ways_to_split(column.name)) {
        if (!comes_before(other, column.keys, column.name)) continue;
        // If the sample lacks the key and the table cannot be widened, each row uses whichever path it has.
        if (!is_found && !mode.may_widen) {
            own.push_back(std::move(other));
        } else {
            rivals.push_back({sources.size() - 1, std::move(other)});
        }
    }
}

} // namespace millrace::detail
