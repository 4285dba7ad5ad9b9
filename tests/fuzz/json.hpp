#pragma once

#include <string_view>

namespace test {

/// A fuzz_target: each line is refused or read as simdjson has it, by every kernel, and in an array too.
void fuzz_json(std::string_view input);

} // namespace test
