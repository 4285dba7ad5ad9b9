#pragma once

#include <cstddef>

namespace millrace::detail {

/// Process-wide pools are cut into this many shards, so that workers rarely touch the same cache line.
inline constexpr std::size_t shard_count = 32;

/// Returns the shard where the calling thread looks first.
std::size_t thread_shard() noexcept;

} // namespace millrace::detail
