// Highway includes this file once for each instruction set, each time in another namespace.

#include "formats/csv/scanner.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/scan_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/targets.hpp"

#if MILLRACE_TARGET_HAS_KERNELS
HWY_BEFORE_NAMESPACE();
namespace millrace::detail::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// clang-format off
#include "simd/primitives-inl.hpp"
#include "formats/csv/scan-inl.hpp"
// clang-format on

} // namespace
} // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace millrace::detail {

scan_function& active_scan_kernel() noexcept {
    static constexpr kernel_table<scan_function> table MILLRACE_KERNELS(scan_words, scan_scalar);
    return table.active();
}

} // namespace millrace::detail
#endif
