#pragma once

#include <string_view>

namespace test {

/// A fuzz_target: a column of amounts or dates in any spelling reads the same with every kernel and chunk size,
/// and what is inferred is what the C library makes of the cells, in one spelling for them all.
void fuzz_spellings(std::string_view input);

} // namespace test
