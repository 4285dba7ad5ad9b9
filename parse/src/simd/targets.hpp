#pragma once

// Ties Highway's targets to instruction_set. A file of kernels includes <hwy/foreach_target.h>, which compiles it once
// for each target, then <hwy/highway.h>, and then this header.

#include "simd/instruction_set.hpp"

#include <hwy/highway.h>

#include <bit>
#include <cstring>

// The references serve every other target: Highway's fallback has one lane, and its scalable targets have no fixed
// width.
#define MILLRACE_TARGET_HAS_KERNELS ((HWY_TARGET & (HWY_AVX3_DL | HWY_AVX2 | HWY_SSE4 | MILLRACE_NEON_TARGET)) != 0)

#if HWY_TARGETS & HWY_AVX3_DL
#define MILLRACE_ON_AVX512(name) &N_AVX3_DL::name
#else
#define MILLRACE_ON_AVX512(name) nullptr
#endif
#if HWY_TARGETS & HWY_AVX2
#define MILLRACE_ON_AVX2(name) &N_AVX2::name
#else
#define MILLRACE_ON_AVX2(name) nullptr
#endif
#if HWY_TARGETS & HWY_SSE4
#define MILLRACE_ON_SSE4(name) &N_SSE4::name
#else
#define MILLRACE_ON_SSE4(name) nullptr
#endif
// Arm has one target, the best that the compiler's flags allow. Its name depends on those flags and on Highway's
// release: NEON, NEON_WITHOUT_AES or NEON_BF16.
#if HWY_ARCH_ARM_A64
static_assert(HWY_STATIC_TARGET != HWY_SCALAR && HWY_STATIC_TARGET != HWY_EMU128, "Highway has chosen no NEON target");
#define MILLRACE_NEON_TARGET HWY_STATIC_TARGET
#define MILLRACE_ON_NEON(name) &HWY_STATIC_DISPATCH(name)
#else
#define MILLRACE_NEON_TARGET 0
#define MILLRACE_ON_NEON(name) nullptr
#endif

/// Initialises a kernel_table with `name` from each target's namespace, and with `reference`.
#define MILLRACE_KERNELS(name, reference)                                                                              \
    {                                                                                                                  \
        {                                                                                                              \
            MILLRACE_ON_AVX512(name), MILLRACE_ON_AVX2(name), MILLRACE_ON_SSE4(name), MILLRACE_ON_NEON(name),          \
                &(reference)                                                                                           \
        }                                                                                                              \
    }
