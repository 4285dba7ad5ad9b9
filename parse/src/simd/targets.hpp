#pragma once

// Ties Highway's targets to instruction_set. A file of kernels includes <hwy/foreach_target.h>, which
// compiles it once for each target, then <hwy/highway.h>, and then this.

#include "simd/instruction_set.hpp"

#include <hwy/highway.h>

#include <bit>
#include <cstring>

// Highway's fallback has one lane, and its scalable targets have no fixed width: the references serve those.
#define MILLRACE_TARGET_HAS_KERNELS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && !HWY_HAVE_SCALABLE)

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
#if HWY_TARGETS & HWY_NEON
#define MILLRACE_ON_NEON(name) &N_NEON::name
#else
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
