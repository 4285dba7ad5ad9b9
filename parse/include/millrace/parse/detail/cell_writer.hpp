#pragma once

#include <millrace/parse/table/column.hpp>

#include <ranges>
#include <tuple>

namespace millrace::detail {

class column_builder;

/// Adds users' values to one column. Each call throws usage_error unless the column's type holds the value exactly.
class MILLRACE_API cell_writer {
public:
    /// The size of each added value is counted in `bytes`.
    cell_writer(column_builder& column, std::size_t& bytes) noexcept : column_{&column}, bytes_{&bytes} {}

    void add_null() const;
    void add(bool value) const;
    void add(std::int64_t value) const;
    void add(std::uint64_t value) const;
    void add(double value) const;
    void add(decimal value) const;
    void add(date value) const;
    void add(timestamp value) const;
    void add(timestamp_ns value) const;
    void add(time_of_day value) const;
    void add(std::string_view text) const;

    /// To write a list, add its items through items() and then call end_list().
    [[nodiscard]] cell_writer items() const;
    void end_list() const;

    /// To write a struct, call begin_struct() and then add a value to each member().
    void begin_struct(std::size_t members) const;
    [[nodiscard]] cell_writer member(std::size_t index) const;

private:
    [[nodiscard]] type_id type() const noexcept;
    template <fixed_width_value T>
    void store(T value) const;
    [[noreturn]] void refuse(const std::string& value) const;

    column_builder* column_;
    std::size_t* bytes_;
};

template <class T>
inline constexpr bool is_optional_cell = false;
template <class T>
inline constexpr bool is_optional_cell<std::optional<T>> = true;

template <class T>
concept null_value = std::same_as<T, std::nullopt_t> || std::same_as<T, std::nullptr_t>;

template <class T>
concept single_value = null_value<T> || (std::is_arithmetic_v<T> && !std::same_as<T, char>) ||
                       std::convertible_to<const T&, std::string_view> || std::same_as<T, decimal> ||
                       std::convertible_to<T, timestamp_ns> || std::convertible_to<T, time_of_day> ||
                       std::same_as<T, std::chrono::year_month_day>;

template <class T>
consteval bool is_cell_source() {
    if constexpr (single_value<T>) {
        return true;
    } else if constexpr (is_optional_cell<T>) {
        return is_cell_source<typename T::value_type>();
    } else if constexpr (std::ranges::input_range<const T>) {
        return is_cell_source<std::ranges::range_value_t<const T>>();
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
        return []<std::size_t... Index>(std::index_sequence<Index...>) {
            return (is_cell_source<std::remove_cvref_t<std::tuple_element_t<Index, T>>>() && ...);
        }(std::make_index_sequence<std::tuple_size_v<T>>{});
    } else {
        return false;
    }
}

template <single_value T>
void write_single_value(cell_writer to, const T& value) {
    if constexpr (null_value<T>) {
        to.add_null();
    } else if constexpr (std::convertible_to<const T&, std::string_view>) {
        to.add(std::string_view{value});
    } else if constexpr (std::floating_point<T>) {
        to.add(static_cast<double>(value));
    } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
        to.add(std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{value});
    } else if constexpr (std::same_as<T, std::chrono::year_month_day>) {
        if (!value.ok()) throw usage_error{"a year_month_day that is not a valid day cannot be added to a column"};
        to.add(date{std::chrono::sys_days{value}});
    } else if constexpr (std::convertible_to<T, date>) {
        to.add(date{value});
    } else if constexpr (std::convertible_to<T, timestamp>) {
        to.add(timestamp{value});
    } else {
        to.add(value);
    }
}

template <class T>
void write_cell(cell_writer to, const T& value) {
    if constexpr (is_optional_cell<T>) {
        value ? write_cell(to, *value) : to.add_null();
    } else if constexpr (single_value<T>) {
        write_single_value(to, value);
    } else if constexpr (std::ranges::input_range<const T>) {
        const cell_writer items = to.items();
        for (const std::ranges::range_value_t<const T>& item : value) write_cell(items, item);
        to.end_list();
    } else {
        std::size_t index = 0;
        to.begin_struct(std::tuple_size_v<T>);
        std::apply([&](const auto&... each) { (write_cell(to.member(index++), each), ...); }, value);
    }
}

} // namespace millrace::detail
