#include "simd/targets.hpp"

#include <atomic>

namespace millrace::detail {
namespace {

/// The destructor is trivial, because a context with static storage may still be reading at exit.
struct usable_sets {
    usable_sets() noexcept {
        constexpr std::array<std::int64_t, 4> targets{HWY_AVX3_DL, HWY_AVX2, HWY_SSE4, MILLRACE_NEON_TARGET};
        const std::int64_t usable = HWY_TARGETS & HWY_SUPPORTED_TARGETS;
        for (std::size_t index = 0; index < targets.size(); ++index) {
            if ((usable & targets[index]) != 0) sets[count++] = static_cast<instruction_set>(index);
        }
        sets[count++] = instruction_set::scalar;
        active.store(sets.front(), std::memory_order_relaxed);
    }

    std::array<instruction_set, 5> sets{};
    std::size_t count = 0;
    std::atomic<instruction_set> active;
};

usable_sets& usable() noexcept {
    static usable_sets found;
    return found;
}

} // namespace

std::string_view to_string(instruction_set set) noexcept {
    constexpr std::array<std::string_view, 5> names{"avx512", "avx2", "sse4", "neon", "scalar"};
    return names[static_cast<std::size_t>(set)];
}

std::span<const instruction_set> available_instruction_sets() noexcept {
    return {usable().sets.data(), usable().count};
}

instruction_set active_instruction_set() noexcept { return usable().active.load(std::memory_order_relaxed); }

void use_instruction_set(instruction_set chosen) noexcept { usable().active.store(chosen, std::memory_order_relaxed); }

} // namespace millrace::detail
