#pragma once

#include <cstdint>

namespace millrace {

/// A worker starts a background job when it finds no normal job, and now and then regardless, so that background work
/// is never starved.
enum class priority : std::uint8_t { normal, background };

} // namespace millrace
