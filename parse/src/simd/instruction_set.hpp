#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace millrace::detail {

/// Kernels may read this many bytes before and after a text, and write this many entries past an index.
inline constexpr std::size_t padding = 64;

/// Lists the instruction sets that kernels are built for, best first. With `scalar`, the references do all the work.
enum class instruction_set : std::uint8_t { avx512, avx2, sse4, neon, scalar };

std::string_view to_string(instruction_set set) noexcept;

/// Returns the instruction sets that this build has and this CPU runs, best first. The last is `scalar`.
std::span<const instruction_set> available_instruction_sets() noexcept;

instruction_set active_instruction_set() noexcept;

/// This is for tests and benchmarks. Call it only while nothing is being read or written.
void use_instruction_set(instruction_set chosen) noexcept;

/// Holds a kernel, or a struct of kernels, for each instruction set. MILLRACE_KERNELS initialises the table.
template <class Kernel>
struct kernel_table {
    std::array<Kernel*, 5> by_set;

    [[nodiscard]] Kernel& active() const noexcept {
        return *by_set[static_cast<std::size_t>(active_instruction_set())];
    }
};

} // namespace millrace::detail
