#include "formats/csv/convert/advice.hpp"

#include "infer/hints.hpp"

namespace millrace::detail {

parse_error bad_value(const table_plan& plan, std::size_t column, cell_text cell, place where, const reporter& report) {
    const column_plan& rule = plan.columns[column];
    const std::string& name = (*plan.described)[column].name;
    const bool ends_read = plan.policy == on_error::fail;
    if (cell.null || plan.syntax.means_no_value(cell.text, !rule.inferred)) {
        return report.error(fault_kind::value, where,
                            concat("the value is missing, and the column is required; make it optional",
                                   ends_read ? ", or " + report.set("on_error", "skip") : ""),
                            name);
    }
    return report.error(
        fault_kind::value, where,
        column_hints{plan.syntax, report, name, plan.between_semicolons}.about_misfit(cell.text, rule, ends_read),
        name);
}

} // namespace millrace::detail
