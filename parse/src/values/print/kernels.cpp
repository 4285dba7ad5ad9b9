// Highway includes this file once for each instruction set, each time in another namespace.

#include "values/print/kernels.hpp"

#include "values/calendar.hpp"
#include "values/values.hpp"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "values/print/kernels.cpp"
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
#include "values/print/digits-inl.hpp"
#include "values/print/floats-inl.hpp"
#include "values/print/times-inl.hpp"
#include "values/print/strings-inl.hpp"
#include "values/print/rows-inl.hpp"
// clang-format on

bool print_group(data_type type, const void* values, const print_target to) {
    const auto* const words = static_cast<const std::int64_t*>(values);
    switch (type.id) {
    case type_id::float32: return print_floats(type, static_cast<const float*>(values), to);
    case type_id::float64: return print_floats(type, static_cast<const double*>(values), to);
    case type_id::int32: print_integers(static_cast<const std::int32_t*>(values), to); break;
    case type_id::int64: print_integers(words, to); break;
    case type_id::uint64: print_integers(static_cast<const std::uint64_t*>(values), to); break;
    case type_id::decimal: print_decimals(type, static_cast<const decimal*>(values), to); break;
    case type_id::date: print_dates(type, static_cast<const std::int32_t*>(values), to); break;
    case type_id::time: print_clocks(type, words, to); break;
    default:
        if (type.nanoseconds) {
            print_timestamps<1'000'000'000>(type, words, to);
        } else {
            print_timestamps<1'000'000>(type, words, to);
        }
    }
    return true;
}

bool any_values(data_type type, const void* values, const print_target to) {
    const std::size_t width = value_bytes(type.id);
    bool finite = true;
    for (std::size_t first = 0; first < to.cells.size(); first += group_cells) {
        const print_target group{to.cells.subspan(first, std::min(group_cells, to.cells.size() - first)), to.base,
                                 to.out + first * slot_bytes};
        finite = print_group(type, static_cast<const char*>(values) + first * width, group) && finite;
    }
    return finite;
}

constexpr printer_set printers{any_values, json_strings, fields, rows};

} // namespace
} // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace millrace::detail {

const printer_set& active_printers() noexcept {
    static constexpr printer_set references{print_values_plainly, print_json_strings_plainly, print_fields_plainly,
                                            join_rows_plainly};
    static constexpr kernel_table<const printer_set> table MILLRACE_KERNELS(printers, references);
    return table.active();
}

} // namespace millrace::detail
#endif
