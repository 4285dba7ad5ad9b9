#pragma once

#include <map>
#include <string>
#include <string_view>

namespace test {

/// Takes any bytes, and throws std::logic_error if two answers that must agree differ.
using fuzz_target = void(std::string_view input);

/// By name, which is also the name of a folder in the corpus.
const std::map<std::string, fuzz_target*>& fuzz_targets();

} // namespace test
