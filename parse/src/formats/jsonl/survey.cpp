// Highway includes this file once for each instruction set, each time in another namespace.

#include "formats/jsonl/survey.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/jsonl/survey.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/targets.hpp"

#if MILLRACE_TARGET_HAS_KERNELS
HWY_BEFORE_NAMESPACE();
namespace millrace::detail::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

#include "simd/primitives-inl.hpp"

/// Returns how many bytes it has surveyed.
[[maybe_unused]] std::size_t survey_vectors(std::string_view text, char line_end, line_survey& found) {
    const wide_tag tag;
    wide all_bits = hn::Zero(tag);
    std::uint64_t lines = 0;
    std::size_t at = 0;
    for (; text.size() - at >= wide_bytes; at += wide_bytes) {
        const wide bytes = load(tag, text.data() + at);
        all_bits = hn::Or(all_bits, bytes);
        lines += hn::CountTrue(tag, hn::Eq(bytes, splat(tag, line_end)));
    }
    found = {lines, is_ascii(all_bits)};
    return at;
}

} // namespace
} // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace millrace::detail {
namespace {

std::size_t survey_no_vectors(std::string_view /*text*/, char /*line_end*/, line_survey& /*found*/) { return 0; }

} // namespace

line_survey survey_lines(std::string_view text, char line_end) noexcept {
    static constexpr kernel_table<std::size_t(std::string_view, char, line_survey&)> table MILLRACE_KERNELS(
        survey_vectors, survey_no_vectors);
    line_survey found;
    for (const char byte : text.substr(table.active()(text, line_end, found))) {
        found.lines += byte == line_end ? 1 : 0;
        found.is_ascii = found.is_ascii && static_cast<unsigned char>(byte) < 0x80;
    }
    return found;
}

} // namespace millrace::detail
#endif
