#pragma once

// What the benchmarks of waits share with their counterparts on Asio.

#include "contender.hpp"

namespace bench {

inline constexpr std::chrono::seconds distant_timeout{60};
inline constexpr std::chrono::milliseconds nap_length{1};
inline constexpr std::size_t naps_each = 3;
inline constexpr std::string_view protocol_line = "SET sensor/4711/temperature 21.5\n";

/// As timed(), in nanoseconds for each of the request's `count` operations.
template <std::invocable Work>
measurement timed_for_each(const arguments& request, Work work) {
    measurement result = timed(work);
    result.value *= 1e9 / static_cast<double>(request.number("count"));
    return result;
}

} // namespace bench
