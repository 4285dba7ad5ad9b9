// Highway includes this file once for each instruction set, each time in another namespace.

#include "values/kernels/kernels.hpp"

#include "text/float_scaling.hpp"
#include "values/calendar.hpp"

#include <millrace/parse/table/schema.hpp>

#include <algorithm>

#include <fast_float/fast_float.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "values/kernels/kernels.cpp"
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
#include "values/kernels/cells-inl.hpp"
#include "values/kernels/tiles-inl.hpp"
#include "values/kernels/bounds-inl.hpp"
#include "values/kernels/words-inl.hpp"
#include "values/kernels/integers-inl.hpp"
#include "values/kernels/floats-inl.hpp"
#include "values/kernels/decimals-inl.hpp"
#include "values/kernels/float_tiles-inl.hpp"
#include "values/kernels/fixed_point-inl.hpp"
#include "values/kernels/bools-inl.hpp"
#include "values/kernels/times-inl.hpp"
#include "values/kernels/time_tiles-inl.hpp"
#include "values/kernels/time_formats-inl.hpp"
#include "values/kernels/strings-inl.hpp"
// clang-format on

constexpr kernel_set kernels{
    .int32 = {convert_integers<std::int32_t, false>, convert_integers<std::int32_t, true>},
    .int64 = {convert_integers<std::int64_t, false>, convert_integers<std::int64_t, true>},
    .uint64 = {convert_integers<std::uint64_t, false>, convert_integers<std::uint64_t, true>},
    .float32 = {convert_floats<false>, convert_floats<true>},
    .float64 = {convert_doubles<false>, convert_doubles<true>},
    .date = {convert_times<std::int32_t, false>, convert_times<std::int32_t, true>},
    .timestamp = {convert_times<std::int64_t, false>, convert_times<std::int64_t, true>},
    .formatted_date = {convert_formatted_times<std::int32_t, false>, convert_formatted_times<std::int32_t, true>},
    .formatted_timestamp = {convert_formatted_times<std::int64_t, false>, convert_formatted_times<std::int64_t, true>},
    .fixed_point = {convert_fixed_points<false>, convert_fixed_points<true>},
    .inferred_bool = {convert_bools<false, false>, convert_bools<false, true>},
    .given_bool = {convert_bools<true, false>, convert_bools<true, true>},
    .strings = copy_strings,
};

} // namespace
} // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace millrace::detail {
namespace {

std::size_t copy_none(const cells& /*column*/, std::size_t from, const string_rules& /*rules*/, string_sink& /*sink*/) {
    return from;
}

constexpr std::array<value_kernel*, 2> none{leave_all_cells, leave_all_cells};
constexpr kernel_set no_kernels{none, none, none, none, none, none, none, none, none, none, none, none, copy_none};

} // namespace

const kernel_set& active_kernels() noexcept {
    static constexpr kernel_table<const kernel_set> table MILLRACE_KERNELS(kernels, no_kernels);
    return table.active();
}

} // namespace millrace::detail
#endif
