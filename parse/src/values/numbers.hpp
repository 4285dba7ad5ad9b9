#pragma once

#include "values/values.hpp"

#include <cstring>

namespace millrace::detail {

/// Implements convert_value() for the integer, float and decimal types.
bool convert_number(std::string_view text, const value_rule& rule, const value_syntax& syntax, value_slot& value);

/// Returns false for most words that cannot be a number with any marks. Only one byte is looked at.
bool may_be_number(std::string_view text, const value_syntax& syntax) noexcept;

/// Appends a number as a C program would write it: a point, no groups, no unit, and the sign in front. Returns false if
/// `text` breaks the column's format. The appended text need not be a number.
bool append_plain_form(std::string_view text, const value_rule& rule, const value_syntax& syntax, std::string& plain);

/// Returns one bit for the currency that a number has, or zero. The result is always zero unless the options name
/// several.
std::uint32_t currency_of(std::string_view text, const value_syntax& syntax) noexcept;

/// Returns whether a plain number is a plus and seven digits or more.
bool may_be_phone_number(std::string_view number) noexcept;

/// Stores a parsed value in its slot, and returns false if there is no value.
template <class T>
bool store(const std::optional<T>& parsed, value_slot& value) noexcept {
    if (parsed) std::memcpy(value.bytes, &*parsed, sizeof(T));
    return parsed.has_value();
}

} // namespace millrace::detail
