#pragma once

// MILLRACE_ASSERT(condition, "D1") checks one of the invariants that docs/architecture.md lists. The meson option
// `assertions` turns the checks on, as `./dev test` does. Without it the condition is compiled but never evaluated.

#ifdef MILLRACE_CHECK_INVARIANTS

#include <cstdio>
#include <cstdlib>

namespace millrace::detail {

[[noreturn, gnu::cold]] inline void invariant_broken(const char* invariant, const char* condition, const char* file,
                                                     int line) noexcept {
    static_cast<void>(std::fprintf(stderr, "%s:%d: invariant %s is broken: %s\n", file, line, invariant, condition));
    std::abort();
}

} // namespace millrace::detail

#define MILLRACE_ASSERT(condition, invariant)                                                                          \
    ((condition) ? void() : ::millrace::detail::invariant_broken(invariant, #condition, __FILE__, __LINE__))

#else

#define MILLRACE_ASSERT(condition, invariant) static_cast<void>(sizeof(!(condition)))

#endif
