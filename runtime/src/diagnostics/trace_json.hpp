#pragma once

#include "diagnostics/trace_log.hpp"

#include <functional>
#include <span>

namespace millrace::detail {

/// Writes the logs, one for each worker, in Chrome's Trace Event Format. What is unfinished ends at `end_ns`.
void write_trace_json(std::span<const trace_log> logs, std::int64_t begin_ns, std::int64_t end_ns,
                      const std::function<void(std::string_view)>& write);

} // namespace millrace::detail
