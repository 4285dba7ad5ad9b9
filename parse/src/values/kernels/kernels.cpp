// Highway includes this file once for each instruction set, each time in another namespace.

#include "values/kernels/kernels.hpp"

#include "text/float_scaling.hpp"
#include "values/calendar.hpp"

#include <millrace/detail/printable.hpp>

#include <atomic>
#include <bit>
#include <cstring>
#include <vector>

#include <fast_float/fast_float.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "values/kernels/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Highway's fallback has one lane, and its scalable targets have no fixed width: the references serve those.
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && !HWY_HAVE_SCALABLE
HWY_BEFORE_NAMESPACE();
namespace millrace::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// clang-format off
#include "simd/primitives-inl.hpp"
#include "formats/csv/scan-inl.hpp"
#include "text/utf8-inl.hpp"
#include "values/kernels/tiles-inl.hpp"
#include "values/kernels/integers-inl.hpp"
#include "values/kernels/floats-inl.hpp"
#include "values/kernels/float_tiles-inl.hpp"
#include "values/kernels/times-inl.hpp"
#include "values/kernels/strings-inl.hpp"
// clang-format on

constexpr kernel_set kernels{
    .name = {},
    .scan = scan_words,
    .valid_utf8_prefix = valid_utf8_prefix,
    .int32 = {convert_integers<std::int32_t, false>, convert_integers<std::int32_t, true>},
    .int64 = {convert_integers<std::int64_t, false>, convert_integers<std::int64_t, true>},
    .float32 = {convert_floats<false>, convert_floats<true>},
    .float64 = {convert_doubles<false>, convert_doubles<true>},
    .date = {convert_times<std::int32_t, false>, convert_times<std::int32_t, true>},
    .timestamp = {convert_times<std::int64_t, false>, convert_times<std::int64_t, true>},
    .strings = copy_strings,
};

} // namespace millrace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace millrace::detail {
namespace {

cell_masks leave_all(const cells& column, void* /*values*/) {
    return {0, ~std::uint64_t{0} >> (tile_rows - column.count)};
}

std::vector<kernel_set> find_kernels() {
    std::vector<kernel_set> sets;
    [[maybe_unused]] const auto offer = [&](std::int64_t target, kernel_set set, std::string_view name) {
        set.name = name;
        if ((HWY_SUPPORTED_TARGETS & target) != 0) sets.push_back(set);
    };
#if HWY_TARGETS & HWY_AVX3_DL
    offer(HWY_AVX3_DL, N_AVX3_DL::kernels, "avx512");
#endif
#if HWY_TARGETS & HWY_AVX2
    offer(HWY_AVX2, N_AVX2::kernels, "avx2");
#endif
#if HWY_TARGETS & HWY_SSE4
    offer(HWY_SSE4, N_SSE4::kernels, "sse4");
#endif
#if HWY_TARGETS & HWY_NEON
    offer(HWY_NEON, N_NEON::kernels, "neon");
#endif
    constexpr std::array<value_kernel*, 2> none{leave_all, leave_all};
    sets.push_back({"scalar", scan_scalar, [](std::string_view) { return std::size_t{0}; }, none, none, none, none,
                    none, none,
                    [](const cells&, std::size_t from, const string_rules&, string_sink&) { return from; }});
    return sets;
}

std::atomic<const kernel_set*> chosen_kernels{nullptr};

} // namespace

std::span<const kernel_set> available_kernels() {
    // Never destroyed: a context with static storage may still be reading at exit.
    static const auto* const sets = new std::vector<kernel_set>{find_kernels()};
    return *sets;
}

const kernel_set& active_kernels() {
    const kernel_set* chosen = chosen_kernels.load(std::memory_order_acquire);
    static const kernel_set& best = available_kernels().front();
    return chosen != nullptr ? *chosen : best;
}

void use_kernels(const kernel_set& chosen) noexcept { chosen_kernels.store(&chosen, std::memory_order_release); }

std::size_t find_invalid_utf8(std::string_view text) {
    for (std::size_t at = active_kernels().valid_utf8_prefix(text); at < text.size();) {
        const std::size_t length = utf8_character_bytes(text.substr(at));
        if (length == 0) return at;
        at += length;
    }
    return std::string_view::npos;
}

} // namespace millrace::detail
#endif
