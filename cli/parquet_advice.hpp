#pragma once

#include "arguments.hpp"

namespace millrace::cli {

/// If the output is named as a Parquet file, throws a usage_error with the line of Python that does this conversion.
void refuse_parquet(const request& asked);

} // namespace millrace::cli
