#pragma once

#include "statistics.hpp"

#include <chrono>

namespace millrace::cli {

/// The statistics as an aligned table, under a line with the size and the speed.
std::string format_report(const statistics& figures, std::uint64_t bytes, std::chrono::duration<double> elapsed);

} // namespace millrace::cli
