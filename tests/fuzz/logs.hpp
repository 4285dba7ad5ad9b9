#pragma once

#include <string_view>

namespace test {

/// Three bytes choose the format, the options and the size of the chunks. For a pattern of its own, the first line is
/// that pattern. A read in chunks must agree with a read in one piece, and every text that comes out is UTF-8.
void fuzz_logs(std::string_view input);

} // namespace test
