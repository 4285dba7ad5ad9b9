#pragma once

#include "arguments.hpp"

namespace millrace::cli {

void run(const request& asked);

} // namespace millrace::cli
