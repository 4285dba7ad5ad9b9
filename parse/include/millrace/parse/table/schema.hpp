#pragma once

#include <millrace/error.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

enum class type_id : std::uint8_t {
    boolean,
    int32,
    int64,
    float32,
    float64,
    decimal,
    date,
    timestamp,
    string,
    uint64,
    time,
    list,
    structure, ///< "struct" in a schema string.
    json,      ///< The text of a JSON value of any kind.
    category,  ///< Text, stored as a code for each row and one copy of each distinct text in a batch.
};

/// Days since 1970, in 32 bits as Arrow has them.
using date = std::chrono::sys_time<std::chrono::duration<std::int32_t, std::chrono::days::period>>;

/// Microseconds since 1970. A time written with an offset is converted to UTC.
using timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// The values of a timestamp(ns) column, which reach from 1677 to 2262.
using timestamp_ns = std::chrono::sys_time<std::chrono::nanoseconds>;

/// The values of a time column: microseconds since midnight.
using time_of_day = std::chrono::microseconds;

/// A decimal's digits as a 128-bit two's-complement integer. The column's type has the scale.
struct decimal {
    std::uint64_t low = 0;
    std::int64_t high = 0;

    bool operator==(const decimal&) const = default;
};

struct data_type {
    constexpr data_type(type_id kind = type_id::string, std::uint8_t digits = 0,
                        std::uint8_t fraction_digits = 0) noexcept
        : id{kind}, precision{digits}, scale{fraction_digits} {}

    type_id id;
    std::uint8_t precision; ///< The number of digits of a decimal: 1 to 38.
    std::uint8_t scale;
    bool nanoseconds = false; ///< For a timestamp: its values are timestamp_ns.
    bool utc = false;         ///< For a timestamp: its values are instants, not times on a local clock.

    bool operator==(const data_type&) const = default;
};

/// As in a schema string: "int64", "decimal(10,2)", "timestamp(ns,utc)". See also field::type_name.
MILLRACE_API std::string to_string(data_type type);
/// "-12.50", for a scale of 2.
MILLRACE_API std::string to_string(decimal value, unsigned scale);
/// ISO 8601, without a zone. A fraction is there only when it is not zero.
MILLRACE_API std::string to_string(date value);
MILLRACE_API std::string to_string(timestamp value);
MILLRACE_API std::string to_string(time_of_day value);

namespace detail {
MILLRACE_API std::string nanoseconds_to_string(timestamp_ns value);
} // namespace detail

/// This is a template so that a coarser time point still converts only to timestamp.
template <std::same_as<timestamp_ns> Time>
std::string to_string(Time value) {
    return detail::nanoseconds_to_string(value);
}

struct MILLRACE_API field {
    field(std::string column_name, data_type column_type) noexcept : name{std::move(column_name)}, type{column_type} {}
    field(std::string column_name, data_type column_type, std::vector<field> nested) noexcept
        : name{std::move(column_name)}, type{column_type}, children{std::move(nested)} {}

    /// The type with those of the children: "list<struct<sku:string,count:int64>>".
    [[nodiscard]] std::string type_name() const;

    std::string name;
    data_type type;
    std::vector<field> children; ///< A struct's members, or the one field of a list's items, named "item".

    bool operator==(const field&) const = default;
};

/// Names and types, in order.
class MILLRACE_API schema {
public:
    schema() noexcept = default;
    explicit schema(std::vector<field> fields) noexcept : fields_{std::move(fields)} {}

    /// From "name:string,price:decimal(10,2),tags:list<string>,user:struct<id:int64>". A name with a
    /// comma, or a member's with an angle bracket, goes in double quotes. Throws usage_error.
    static schema from_string(std::string_view text);
    [[nodiscard]] std::string to_string() const;

    /// Returns the position of the field with this name or, failing that, of the only field whose name differs just in
    /// the case of ASCII letters.
    [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const noexcept;

    [[nodiscard]] std::size_t size() const noexcept { return fields_.size(); }
    [[nodiscard]] bool empty() const noexcept { return fields_.empty(); }
    /// Throws std::out_of_range past the end.
    const field& operator[](std::size_t index) const { return fields_.at(index); }
    [[nodiscard]] std::vector<field>::const_iterator begin() const noexcept { return fields_.begin(); }
    [[nodiscard]] std::vector<field>::const_iterator end() const noexcept { return fields_.end(); }

    bool operator==(const schema&) const = default;

private:
    std::vector<field> fields_;
};

} // namespace millrace
