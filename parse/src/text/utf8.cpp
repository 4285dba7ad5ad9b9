// Highway includes this file once for each instruction set, each time in another namespace.

#include "text/utf8.hpp"

#include <millrace/detail/printable.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/utf8.cpp"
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
#include "text/utf8-inl.hpp"
// clang-format on

} // namespace
} // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace millrace::detail {
namespace {

std::size_t no_prefix(std::string_view /*text*/) { return 0; }

} // namespace

std::size_t valid_utf8_prefix(std::string_view text) {
    static constexpr kernel_table<std::size_t(std::string_view)> table MILLRACE_KERNELS(valid_utf8_prefix, no_prefix);
    return table.active()(text);
}

std::size_t find_invalid_utf8(std::string_view text) {
    for (std::size_t at = valid_utf8_prefix(text); at < text.size();) {
        const std::size_t length = utf8_character_bytes(text.substr(at));
        if (length == 0) return at;
        at += length;
    }
    return std::string_view::npos;
}

} // namespace millrace::detail
#endif
