#include "flow/read/common_columns.hpp"

#include "table/batch_data.hpp"

namespace millrace::detail {

void common_columns::add(const batch_plan& plan, const reporter& report) {
    const table_shape& own = plan.sampled();
    // Each line of JSON names its own keys, so a log's files may well have different keys.
    if (own.columns().empty() || plan.layout().find(input_layout::json_values) == "lines") return;
    const std::size_t before = names_.size();
    std::erase_if(names_, [&](const std::string& name) { return own.find(name) == nullptr; });
    constexpr std::size_t most_listed = 12;
    if (different_.size() == most_listed || (before != 0 && names_.size() == before)) return;
    std::vector<field> fields;
    for (const column_shape& column : own.columns()) {
        fields.emplace_back(column.name, type_id::string);
        if (different_.empty()) names_.push_back(column.name);
    }
    std::string columns = list_names(fields);
    if (std::ranges::count(different_, columns, &file::columns) == 0)
        different_.push_back({report, std::move(columns)});
}

void common_columns::require_any() const {
    if (different_.empty() || !names_.empty()) return;
    std::string files;
    for (const file& each : different_) files += concat("; ", each.report.input_name, " has ", each.columns);
    const reporter& report = different_.back().report;
    throw report.error(fault_kind::header, {},
                       concat("the files share no column, so they are not one table", files,
                              "; name one file or a pattern, also inside an archive, or choose from them all with ",
                              report.option("columns")));
}

} // namespace millrace::detail
