#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

// libstdc++ is not instrumented, so ThreadSanitizer cannot see it count an exception's owners.
// NOLINTNEXTLINE(readability-identifier-naming): the sanitizer's name
extern "C" const char* __tsan_default_suppressions() {
    return "race:std::__exception_ptr::exception_ptr::_M_release\n";
}

int main(int argc, char** argv) { return Catch::Session{}.run(argc, argv) == 0 ? 0 : 1; }
