#include "fuzz/targets.hpp"

#include <cstdint>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const name = std::getenv("MILLRACE_FUZZ_TARGET");
    static test::fuzz_target* const target = test::fuzz_targets().at(name != nullptr ? name : "pipeline");
    target({reinterpret_cast<const char*>(data), size});
    return 0;
}
