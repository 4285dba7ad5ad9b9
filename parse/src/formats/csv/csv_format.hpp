#pragma once

#include "formats/csv/layout/opening.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

const table_format& csv_format() noexcept;

/// Lines are records of one field, so the same scanner serves both.
std::unique_ptr<planner<record_plan>> plan_raw_text(const read_options& options, const reporter& report,
                                                    text_kind kind);

std::shared_ptr<const boundary_plan> plan_record_starts(text_rules rules);

} // namespace millrace::detail
