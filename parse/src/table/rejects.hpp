#pragma once

#include <cstddef>

namespace millrace::detail {

inline constexpr std::size_t most_record_copies = 64;

/// Each bad value of a record has a reject, and a copy of the record in each would take quadratic room. Returns whether
/// the reject with this number, from 1, gets a copy.
constexpr bool reject_has_record(std::size_t number, std::size_t record_bytes) noexcept {
    constexpr std::size_t most_copied_bytes = std::size_t{256} << 10U;
    return number == 1 || (number <= most_record_copies && number * record_bytes <= most_copied_bytes);
}

} // namespace millrace::detail
