#pragma once

#include <millrace/parse/detail/member_type.hpp>

#include <cstring>

// These functions access the integer inside a member: the member itself, an enum's value, or the count of a duration or
// a time point.
namespace millrace::detail {

/// Calls `function` with a zero of the member's own integer type.
template <class Function>
decltype(auto) with_integer_type(const member_type& type, Function function) {
    switch (type.size) {
    case 1: return type.is_signed ? function(std::int8_t{}) : function(std::uint8_t{});
    case 2: return type.is_signed ? function(std::int16_t{}) : function(std::uint16_t{});
    case 4: return type.is_signed ? function(std::int32_t{}) : function(std::uint32_t{});
    default: return type.is_signed ? function(std::int64_t{}) : function(std::uint64_t{});
    }
}

/// Copies the member's bytes, since the member may be an enum or a class that wraps a T.
template <class T>
T load_member(const char* member) noexcept {
    T value{};
    std::memcpy(&value, member, sizeof value);
    return value;
}

template <class T>
void store_member(char* member, T value) noexcept {
    std::memcpy(member, &value, sizeof value);
}

/// A negative value is sign-extended.
inline std::uint64_t load_integer(const member_type& type, const char* member) noexcept {
    return with_integer_type(type, [&]<class T>(T) { return static_cast<std::uint64_t>(load_member<T>(member)); });
}

} // namespace millrace::detail
