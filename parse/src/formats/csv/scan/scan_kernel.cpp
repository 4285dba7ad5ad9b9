// Highway includes this file once for each instruction set, each time in another namespace.

#include "formats/csv/scan/field.hpp"
#include "formats/csv/scan/plain_copy.hpp"
#include "formats/csv/scan/scanner.hpp"
#include "formats/csv/scan/undouble.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/scan/scan_kernel.cpp"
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
#include "formats/csv/scan/words-inl.hpp"
#include "formats/csv/scan/scan_tidy-inl.hpp"
#include "formats/csv/scan/scan-inl.hpp"
#include "formats/csv/scan/scan_marks-inl.hpp"
#include "formats/csv/scan/plain_copy-inl.hpp"
#include "formats/csv/scan/undouble-inl.hpp"
// clang-format on

} // namespace
} // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace millrace::detail {
namespace {

std::size_t copy_no_fields(copy_job& /*job*/, std::size_t from) { return from; }

} // namespace

scan_function& active_scan_kernel(const csv_grammar& grammar) noexcept {
    static constexpr kernel_table<scan_function> simple MILLRACE_KERNELS(scan_words, scan_scalar);
    static constexpr kernel_table<scan_function> general MILLRACE_KERNELS(scan_marks, scan_scalar);
    return (grammar.is_simple() ? simple : general).active();
}

undouble_function& active_undouble_kernel() noexcept {
    static constexpr kernel_table<undouble_function> table MILLRACE_KERNELS(undouble_quotes, undouble_scalar);
    return table.active();
}

copy_kernel& active_copy_kernel() noexcept {
    static constexpr kernel_table<copy_kernel> table MILLRACE_KERNELS(copy_fields, copy_no_fields);
    return table.active();
}

} // namespace millrace::detail
#endif
