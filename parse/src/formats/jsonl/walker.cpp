// Highway includes this file once for each instruction set, each time in another namespace.

#include "formats/jsonl/walker.hpp"

#include "formats/jsonl/numbers.hpp"
#include "text/ascii.hpp"
#include "text/json_escape.hpp"
#include "values/calendar.hpp"
#include "values/kernels/kernels.hpp"

#include <fast_float/fast_float.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/jsonl/walker.cpp"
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
#include "formats/jsonl/numbers-inl.hpp"
#include "values/kernels/times-inl.hpp"
#include "formats/jsonl/long_strings-inl.hpp"
#include "formats/jsonl/strings-inl.hpp"
#include "formats/jsonl/skip-inl.hpp"
#include "formats/jsonl/walk-inl.hpp"
// clang-format on

} // namespace
} // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace millrace::detail {
namespace {

const char* walk_no_row(sink_tree& /*sinks*/, const char* /*start*/, std::size_t /*row*/) { return nullptr; }

} // namespace

row_walker& active_row_walker() noexcept {
    static constexpr kernel_table<row_walker> table MILLRACE_KERNELS(walk_row, walk_no_row);
    return table.active();
}

} // namespace millrace::detail
#endif
