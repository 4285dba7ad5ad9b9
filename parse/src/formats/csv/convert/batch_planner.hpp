#pragma once

#include "formats/format.hpp"

namespace millrace::detail {

/// Takes a sample, and has plan_table() make a plan of it.
std::unique_ptr<planner<batch_plan>> make_batch_planner(const plan_request& request);

} // namespace millrace::detail
