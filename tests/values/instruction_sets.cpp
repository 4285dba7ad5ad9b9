#include "simd/instruction_set.hpp"
#include "support/support.hpp"

// Every other test passes on the scalar references too, only slowly.
TEST_CASE("the best kernels that the processor runs are the ones in use") {
    const std::string_view chosen = to_string(mr::detail::active_instruction_set());
    CAPTURE(chosen);
#if defined(__aarch64__)
    CHECK(chosen == "neon");
#elif defined(__x86_64__) && defined(_WIN32) // One target, which the cross file's flags choose.
    CHECK(chosen == "sse4");
#elif defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("aes")) CHECK(chosen.starts_with("avx"));
#endif
    CHECK(mr::detail::available_instruction_sets().back() == mr::detail::instruction_set::scalar);
}
