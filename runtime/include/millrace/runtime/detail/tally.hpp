#pragma once

#include <millrace/export.hpp>

#include <cstddef>
#include <cstdint>

// How the layers above the runtime feed executor::counters().

namespace millrace::detail {

enum class io_tally : std::uint8_t { started, ended, bytes_read, bytes_written };

/// Counts for the executor of the calling task. It touches only the calling worker's own memory.
MILLRACE_API void tally(io_tally what, std::uint64_t amount = 1) noexcept;

/// A pool that the whole process shares has grown or shrunk by this much. Any thread may call it.
MILLRACE_API void tally_pooled(std::ptrdiff_t bytes) noexcept;

} // namespace millrace::detail
