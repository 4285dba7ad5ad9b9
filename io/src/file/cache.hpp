#pragma once

// These functions do what Linux can answer from its caches, so a worker may call them. On other systems they return
// false.

#include "handle.hpp"

namespace millrace::detail {

/// Sets `regular` and `kept_on`. False if the system will not say without waiting.
MILLRACE_API bool classify(io_handle& handle) noexcept;

/// Finishes the opening of a local file whose name is cached, or a read of up to `most_bytes` that
/// are cached. False if the operation needs a backend.
bool serve_from_cache(io_operation& operation, std::size_t most_bytes) noexcept;

} // namespace millrace::detail
