#pragma once

#include <millrace/runtime/task_report.hpp>

namespace millrace::detail {

class scheduler;

/// Reports on the live job with this id or, for zero, on all of them.
std::vector<task_report> dump_jobs(scheduler& owner, std::uint64_t only_id = 0);

/// Sets next_in_cycle. The reports are sorted by id.
void mark_cycles(std::vector<task_report>& reports);

/// The report with this id, or null. The reports are sorted by id.
const task_report* find_report(const std::vector<task_report>& reports, std::uint64_t id) noexcept;

} // namespace millrace::detail
