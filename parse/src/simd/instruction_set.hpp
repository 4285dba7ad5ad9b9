#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace millrace::detail {

/// Kernels may read this many bytes before and after a text, and write this many entries past an index.
inline constexpr std::size_t padding = 64;

/// What kernels are built for, best first. With `scalar`, the references do all the work.
enum class instruction_set : std::uint8_t { avx512, avx2, sse4, neon, scalar };

std::string_view to_string(instruction_set set) noexcept;

/// Those that this build has and this CPU runs, best first. The last is `scalar`.
std::span<const instruction_set> available_instruction_sets() noexcept;

instruction_set active_instruction_set() noexcept;

/// For tests and benchmarks, while nothing is being read or written.
void use_instruction_set(instruction_set chosen) noexcept;

/// A kernel, or a struct of them, for each instruction set. MILLRACE_KERNELS makes one.
template <class Kernel>
struct kernel_table {
    std::array<Kernel*, 5> by_set;

    [[nodiscard]] Kernel& active() const noexcept {
        return *by_set[static_cast<std::size_t>(active_instruction_set())];
    }
};

} // namespace millrace::detail
