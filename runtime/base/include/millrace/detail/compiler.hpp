#pragma once

// Every test of which compiler or sanitizer is in use lives here.

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define MILLRACE_ASAN
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(MILLRACE_ASAN)
#define MILLRACE_ASAN
#endif

#ifdef MILLRACE_ASAN
#include <sanitizer/asan_interface.h>
#endif

#include <cstddef>

namespace millrace::detail {

/// g++ 12 destroys a temporary aggregate or lambda twice when it stands in a co_await or co_yield expression.
/// 12.2 and 12.4 do so; 13.1, 13.4 and 14.1 do not.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
inline constexpr bool miscompiles_await_temporaries = true;
#else
inline constexpr bool miscompiles_await_temporaries = false;
#endif

/// g++ 12 copies an awaiter that await_transform gives by reference.
inline constexpr bool copies_transformed_awaiters = miscompiles_await_temporaries;

/// clang always makes a transfer between coroutines a jump. g++ does so only when it optimises.
#ifdef __clang__
inline constexpr bool transfers_are_jumps = true;
#else
inline constexpr bool transfers_are_jumps = false;
#endif

// An older clang may keep a thread_local's address across a suspension, and use it on another thread.
#if defined(__ELF__) && (!defined(__clang__) || __clang_major__ >= 18)
#define MILLRACE_INLINE_THREAD_LOCAL
#endif

// For the few functions that make up a fork, which g++ -O2 would otherwise leave as calls.
#ifdef __OPTIMIZE__
#define MILLRACE_HOT [[gnu::always_inline]] inline
#else
#define MILLRACE_HOT inline
#endif

// g++ warns, wrongly, about each coroutine in a header whose frame holds one of the caller's local types.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

/// Under AddressSanitizer, recycled memory is off limits from poison() until unpoison().
#ifdef MILLRACE_ASAN
inline void poison(const void* memory, std::size_t bytes) noexcept { ASAN_POISON_MEMORY_REGION(memory, bytes); }
inline void unpoison(const void* memory, std::size_t bytes) noexcept { ASAN_UNPOISON_MEMORY_REGION(memory, bytes); }
#else
inline void poison(const void* /*memory*/, std::size_t /*bytes*/) noexcept {}
inline void unpoison(const void* /*memory*/, std::size_t /*bytes*/) noexcept {}
#endif

} // namespace millrace::detail
