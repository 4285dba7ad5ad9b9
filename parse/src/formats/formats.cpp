#include "formats/csv/csv_format.hpp"

namespace millrace::detail {

const table_format* choose_format(const table_options& /*options*/, std::string_view /*path*/, preview& /*start*/) {
    return &csv_format();
}

std::unique_ptr<planner<record_plan>> plan_lines(const read_options& options, const reporter& report) {
    return plan_raw_text(options, report, text_kind::lines);
}

std::unique_ptr<planner<record_plan>> plan_records(const read_options& options, const reporter& report) {
    return plan_raw_text(options, report, text_kind::records);
}

} // namespace millrace::detail
