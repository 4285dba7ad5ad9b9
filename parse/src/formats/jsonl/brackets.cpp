// Highway includes this file once for each instruction set, each time in another namespace.

#include "formats/jsonl/brackets.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/jsonl/brackets.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/targets.hpp"

#if MILLRACE_TARGET_HAS_KERNELS
HWY_BEFORE_NAMESPACE();
namespace millrace::detail::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

#include "simd/primitives-inl.hpp"

// text       {"a\"]":[1]}
// escaped    ....1.......
// quotes     .1....1.....    without the escaped one
// odd        .11111......    prefix xor of quotes
// brackets   1....1..1.11    each goes to the walk that `odd` names
[[maybe_unused]] std::size_t scan_bracket_words(std::string_view text, bracket_scan& scan) {
    const wide_tag tag;
    std::size_t at = 0;
    for (; text.size() - at >= 64; at += 64) {
        std::uint64_t quotes = 0;
        std::uint64_t backslashes = 0;
        std::uint64_t brackets = 0;
        for (std::size_t lane = 0; lane < 64; lane += wide_bytes) {
            const wide bytes = load(tag, text.data() + at + lane);
            const wide curled = hn::Or(bytes, splat(tag, '[' ^ '{'));
            quotes |= bits(tag, hn::Eq(bytes, splat(tag, '"'))) << lane;
            backslashes |= bits(tag, hn::Eq(bytes, splat(tag, '\\'))) << lane;
            brackets |= bits(tag, hn::Or(hn::Eq(curled, splat(tag, '{')), hn::Eq(curled, splat(tag, '}')))) << lane;
        }
        const std::uint64_t carried = scan.ends_in_escape ? 1 : 0;
        const std::uint64_t escapes = escaping(backslashes & ~carried);
        const std::uint64_t escaped = escapes << 1U | carried;
        scan.ends_in_escape = escapes >> 63U != 0;
        const std::uint64_t odd = prefix_xor(quotes & ~escaped) ^ (scan.odd_quotes ? ~std::uint64_t{0} : 0);
        scan.odd_quotes = odd >> 63U != 0;
        for (brackets &= ~escaped; brackets != 0; brackets &= brackets - 1) {
            const auto bit = static_cast<std::size_t>(std::countr_zero(brackets));
            scan.walks[odd >> bit & 1U].take(text[at + bit], at + bit);
        }
    }
    return at;
}

} // namespace
} // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace millrace::detail {
namespace {

std::size_t scan_no_bracket_words(std::string_view /*text*/, bracket_scan& /*scan*/) { return 0; }

} // namespace

bracket_scan scan_brackets(std::string_view text) {
    static constexpr kernel_table<std::size_t(std::string_view, bracket_scan&)> table MILLRACE_KERNELS(
        scan_bracket_words, scan_no_bracket_words);
    bracket_scan scan;
    for (std::size_t at = table.active()(text, scan); at < text.size(); ++at) {
        const char byte = text[at];
        if (std::exchange(scan.ends_in_escape, false)) continue;
        if (byte == '\\') scan.ends_in_escape = true;
        if (byte == '"') scan.odd_quotes = !scan.odd_quotes;
        if (byte == '{' || byte == '}' || byte == '[' || byte == ']')
            scan.walks[scan.odd_quotes ? 1 : 0].take(byte, at);
    }
    return scan;
}

} // namespace millrace::detail
#endif
