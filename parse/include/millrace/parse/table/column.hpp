#pragma once

#include <millrace/parse/detail/index_iterator.hpp>
#include <millrace/parse/memory/slice.hpp>
#include <millrace/parse/table/schema.hpp>

#include <span>

namespace millrace {
namespace detail {

/// A column in Arrow's layout.
struct column_layout {
    const field* described = nullptr;
    std::size_t size = 0;
    std::size_t null_count = 0;
    std::uint64_t* validity = nullptr; ///< One bit a row, set unless the value is null.
    void* values = nullptr;            ///< Bits for bool, and size + 1 offsets for strings.
    char* bytes = nullptr;             ///< Of strings.
    stamp borrowed;
};

inline bool bit_at(const void* words, std::size_t index) noexcept {
    return (static_cast<const std::uint64_t*>(words)[index / 64] >> (index % 64) & 1U) != 0;
}

template <class T>
concept text_value = std::same_as<T, slice> || std::same_as<T, std::string_view> || std::same_as<T, std::string>;

template <class T>
constexpr type_id type_of() noexcept {
    if constexpr (std::same_as<T, bool>) return type_id::boolean;
    if constexpr (std::signed_integral<T>) return sizeof(T) == 4 ? type_id::int32 : type_id::int64;
    if constexpr (std::floating_point<T>) return sizeof(T) == 4 ? type_id::float32 : type_id::float64;
    if constexpr (std::same_as<T, decimal>) return type_id::decimal;
    if constexpr (std::same_as<T, date>) return type_id::date;
    return std::same_as<T, timestamp> ? type_id::timestamp : type_id::string;
}

} // namespace detail

/// A type whose values lie side by side in a column.
template <class T>
concept fixed_width_value =
    std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t> || std::same_as<T, float> ||
    std::same_as<T, double> || std::same_as<T, decimal> || std::same_as<T, date> || std::same_as<T, timestamp>;

/// A type that a cell can be read as.
template <class T>
concept cell_value = fixed_width_value<T> || std::same_as<T, bool> || detail::text_value<T>;

/// The cells of a string column as checked slices. A null is empty.
class string_cells {
public:
    string_cells() noexcept = default;
    explicit string_cells(const detail::column_layout& column) noexcept
        : offsets_{static_cast<const std::int32_t*>(column.values)}, bytes_{column.bytes}, size_{column.size},
          stamp_{column.borrowed} {}

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    slice operator[](std::size_t row) const {
        stamp_.check();
        detail::check_index(row, size_);
        return {bytes_ + offsets_[row], static_cast<std::size_t>(offsets_[row + 1] - offsets_[row]), stamp_};
    }
    [[nodiscard]] detail::index_iterator<string_cells> begin() const noexcept;
    [[nodiscard]] detail::index_iterator<string_cells> end() const noexcept;

private:
    const std::int32_t* offsets_ = nullptr;
    const char* bytes_ = nullptr;
    std::size_t size_ = 0;
    detail::stamp stamp_;
};

inline detail::index_iterator<string_cells> string_cells::begin() const noexcept { return {*this, 0}; }
inline detail::index_iterator<string_cells> string_cells::end() const noexcept { return {*this, size_}; }

/// One column of a batch. It borrows from the batch: a copy that outlives it throws stale_slice.
/// Asking for the wrong type throws usage_error, and a row past the end std::out_of_range.
/// Dates can also be read as std::int32_t, and timestamps as std::int64_t.
class MILLRACE_API column {
public:
    explicit column(const detail::column_layout& layout) noexcept : layout_{layout} {}

    [[nodiscard]] const std::string& name() const { return described().name; }
    [[nodiscard]] data_type type() const { return described().type; }
    [[nodiscard]] std::size_t size() const noexcept { return layout_.size; }
    [[nodiscard]] std::size_t null_count() const noexcept { return layout_.null_count; }

    [[nodiscard]] bool is_null(std::size_t row) const {
        layout_.borrowed.check();
        detail::check_index(row, size());
        return !detail::bit_at(layout_.validity, row);
    }

    /// All the values. Throws usage_error if any is null.
    template <fixed_width_value T>
    [[nodiscard]] std::span<const T> values() const {
        const std::span<const T> all = raw_values<T>();
        if (null_count() != 0) refuse_nulls();
        return all;
    }

    /// All the values, with zero for a null.
    template <fixed_width_value T>
    [[nodiscard]] std::span<const T> raw_values() const {
        require(detail::type_of<T>());
        return {static_cast<const T*>(layout_.values), size()};
    }

    [[nodiscard]] string_cells strings() const {
        require(type_id::string);
        return string_cells{layout_};
    }

    /// One value, or nothing for a null.
    template <cell_value T>
    [[nodiscard]] std::optional<T> get(std::size_t row) const {
        require(detail::type_of<T>());
        if (is_null(row)) return std::nullopt;
        if constexpr (std::same_as<T, bool>) {
            return detail::bit_at(layout_.values, row);
        } else if constexpr (detail::text_value<T>) {
            return T(string_cells{layout_}[row]);
        } else {
            return static_cast<const T*>(layout_.values)[row];
        }
    }

private:
    friend struct column_access;

    [[nodiscard]] const field& described() const {
        layout_.borrowed.check();
        return *layout_.described;
    }
    void require(type_id wanted) const {
        const type_id held = type().id;
        if (held == wanted || (held == type_id::date && wanted == type_id::int32) ||
            (held == type_id::timestamp && wanted == type_id::int64))
            return;
        refuse_type(wanted);
    }
    [[noreturn]] void refuse_type(type_id wanted) const;
    [[noreturn]] void refuse_nulls() const;

    detail::column_layout layout_;
};

} // namespace millrace
