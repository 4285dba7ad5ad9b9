#pragma once

#include <millrace/parse/table/schema.hpp>

#include <span>

// These checks are for a user's own values and fields. A reader never produces what they refuse.
namespace millrace::detail {

/// Throws usage_error for a name that is not UTF-8, or a decimal that has no valid precision and scale.
void require_valid(std::span<const field> fields);

bool has_at_most_digits(decimal value, unsigned precision) noexcept;

constexpr bool is_within_day(time_of_day value) noexcept { return value.count() >= 0 && value <= std::chrono::days{1}; }

} // namespace millrace::detail
