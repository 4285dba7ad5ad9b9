#include "flow/read/known_columns.hpp"

namespace millrace::detail {

void known_columns::require_format(const table_format& format, const reporter& report) const {
    if (is_empty() || &format == format_) return;
    throw usage_error{concat(report.input_name, " is ", format.name(), " and ", first_input_, " is ", format_->name(),
                             "; read them separately, or name the format of all with ", report.option("format"))};
}

bool known_columns::absorb(const table_format& format, const column_shape& seen, const cause& why,
                           std::size_t max_columns) {
    require_format(format, why.report);
    if (is_empty()) first_input_ = why.report.input_name;
    format_ = &format;

    column_shape* const column = shape_.find(seen.name);
    if (column == nullptr) {
        if (shape_.columns().size() >= max_columns) {
            throw why.report.error(fault_kind::limit, why.where,
                                   concat("with ", in_quotes(seen.name), " the table has more than ", max_columns,
                                          " columns; raise ", why.report.option("max_columns")));
        }
        shape_.add(seen);
        if (!why.text.empty()) changes_.try_emplace(seen.name, change{{}, why});
        return true;
    }
    const auto earlier = changes_.find(seen.name);
    const bool is_first_change = earlier == changes_.end() && column->has_values;
    const std::optional<column_shape> before = is_first_change ? std::optional{*column} : std::nullopt;
    if (!format.widen(*column, seen)) return false;
    if (before) changes_.try_emplace(seen.name, change{before->to_field().type_name(), why});
    if (earlier != changes_.end() && !earlier->second.first_type.empty()) earlier->second.why = why;
    return true;
}

std::vector<std::string> known_columns::notices() const {
    constexpr std::size_t longest_type = 200;
    std::vector<std::string> made;
    if (changes_.empty()) return made;
    for (const column_shape& column : shape_.columns()) {
        const auto found = changes_.find(column.name);
        if (found == changes_.end()) continue;
        const auto& [first_type, why] = found->second;
        const std::string type = column.to_field().type_name();
        if (type == first_type) continue;
        const std::string what = first_type.empty()
                                     ? "added this column, which is null in the rows before"
                                     : concat("widened the whole column from ", printable(first_type, longest_type),
                                              " to ", printable(type, longest_type), " because of ",
                                              why.text.empty() ? "its values in this file" : in_quotes(why.text));
        made.push_back(why.report.at(why.where, what, column.name));
    }
    return made;
}

} // namespace millrace::detail
