#pragma once

#include "formats/format.hpp"

namespace millrace::detail {

/// Returns a planner that samples the input and passes the sample to plan_table().
std::unique_ptr<planner<batch_plan>> make_batch_planner(const plan_request& request);

} // namespace millrace::detail
