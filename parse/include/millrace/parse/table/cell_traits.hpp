#pragma once

#include <concepts>
#include <optional>
#include <string_view>

namespace millrace {

/// Specialise this to make a type of your own a member of rows. A specialisation also replaces the built-in handling of
/// a type. A specialisation has one or both of these functions, which any number of threads may call at once:
///
///     static std::optional<T> parse(std::string_view text);   // Nothing makes the text a bad value.
///     static std::string print(const T& value);
template <class T>
struct cell_traits {};

namespace detail {

template <class T>
concept parsed_by_traits = requires(std::string_view text) {
    { cell_traits<T>::parse(text) } -> std::convertible_to<std::optional<T>>;
};

template <class T>
concept printed_by_traits = requires(const T& value) {
    { cell_traits<T>::print(value) } -> std::convertible_to<std::string_view>;
};

template <class T>
concept has_cell_traits = parsed_by_traits<T> || printed_by_traits<T>;

} // namespace detail
} // namespace millrace
