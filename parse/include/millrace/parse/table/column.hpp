#pragma once

#include <millrace/parse/detail/index_iterator.hpp>
#include <millrace/parse/memory/slice.hpp>
#include <millrace/parse/table/schema.hpp>

#include <array>
#include <span>

namespace millrace {

class column;

namespace detail {

/// Where the distinct texts of a category column lie in its bytes.
struct category_offsets {
    /// A null has the code zero, so even a column with no texts has the offsets of one empty text.
    static constexpr std::array<std::int32_t, 2> of_no_text{};

    const std::int32_t* offsets = of_no_text.data();
    std::size_t count = 0;
};

/// A column in Arrow's layout.
struct column_layout {
    const field* described = nullptr;
    std::size_t size = 0;
    std::size_t null_count = 0;
    std::uint64_t* validity = nullptr; ///< One bit a row, set unless the value is null.
    void* values = nullptr;     ///< Bits for bool, codes for a category, and size + 1 offsets for text and lists.
    char* bytes = nullptr;      ///< Of strings, JSON and a category's distinct texts.
    column* children = nullptr; ///< One for each child of `described`.
    stamp borrowed;
    category_offsets categories{};
    /// One bit a row, clear where the input had no key or no column for the value. The pointer is null if no value was
    /// absent.
    const std::uint64_t* present = nullptr;
};

/// Whether the cells hold arbitrary text. A category is read and written exactly as a string is.
constexpr bool holds_strings(type_id type) noexcept { return type == type_id::string || type == type_id::category; }

inline bool bit_at(const void* words, std::size_t index) noexcept {
    return (static_cast<const std::uint64_t*>(words)[index / 64] >> (index % 64) & 1U) != 0;
}

template <class T>
concept text_value = std::same_as<T, slice> || std::same_as<T, std::string_view> || std::same_as<T, std::string>;

template <class T>
constexpr type_id type_of() noexcept {
    if constexpr (std::same_as<T, bool>) return type_id::boolean;
    if constexpr (std::signed_integral<T>) return sizeof(T) == 4 ? type_id::int32 : type_id::int64;
    if constexpr (std::unsigned_integral<T>) return type_id::uint64;
    if constexpr (std::floating_point<T>) return sizeof(T) == 4 ? type_id::float32 : type_id::float64;
    if constexpr (std::same_as<T, decimal>) return type_id::decimal;
    if constexpr (std::same_as<T, date>) return type_id::date;
    if constexpr (std::same_as<T, time_of_day>) return type_id::time;
    return std::same_as<T, timestamp> || std::same_as<T, timestamp_ns> ? type_id::timestamp : type_id::string;
}

template <class T>
constexpr data_type data_type_of() noexcept {
    data_type type{type_of<T>()};
    type.nanoseconds = std::same_as<T, timestamp_ns>;
    return type;
}

/// Whether the cells of a column of type `held` can be read as those of `wanted`.
constexpr bool reads_as(data_type held, data_type wanted) noexcept {
    if (held.id == wanted.id) return held.nanoseconds == wanted.nanoseconds;
    if (held.id == type_id::timestamp || held.id == type_id::time) return wanted.id == type_id::int64;
    if (held.id == type_id::date) return wanted.id == type_id::int32;
    return (held.id == type_id::json || held.id == type_id::category) && wanted.id == type_id::string;
}

} // namespace detail

/// A type whose values lie side by side in a column.
template <class T>
concept fixed_width_value =
    std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t> || std::same_as<T, float> ||
    std::same_as<T, double> || std::same_as<T, decimal> || std::same_as<T, date> || std::same_as<T, timestamp> ||
    std::same_as<T, std::uint64_t> || std::same_as<T, time_of_day> || std::same_as<T, timestamp_ns>;

/// A type that a cell can be read as.
template <class T>
concept cell_value = fixed_width_value<T> || std::same_as<T, bool> || detail::text_value<T>;

/// The cells of a string, category or json column as checked slices. A null is empty.
class string_cells {
public:
    string_cells() noexcept = default;
    explicit string_cells(const detail::column_layout& column) noexcept
        : offsets_{static_cast<const std::int32_t*>(column.values)}, bytes_{column.bytes}, size_{column.size},
          stamp_{column.borrowed} {
        if (column.described->type.id != type_id::category) return;
        codes_ = std::exchange(offsets_, column.categories.offsets);
        validity_ = column.validity;
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    slice operator[](std::size_t row) const {
        stamp_.check();
        detail::check_index(row, size_);
        if (codes_ != nullptr) {
            if (!detail::bit_at(validity_, row)) return {bytes_, 0, stamp_};
            row = static_cast<std::size_t>(codes_[row]);
        }
        return {bytes_ + offsets_[row], static_cast<std::size_t>(offsets_[row + 1] - offsets_[row]), stamp_};
    }
    [[nodiscard]] detail::index_iterator<string_cells> begin() const noexcept;
    [[nodiscard]] detail::index_iterator<string_cells> end() const noexcept;

private:
    friend class column;

    const std::int32_t* offsets_ = nullptr;
    const char* bytes_ = nullptr;
    std::size_t size_ = 0;
    detail::stamp stamp_;
    const std::int32_t* codes_ = nullptr; ///< Null unless the cells are the rows of a category.
    const std::uint64_t* validity_ = nullptr;
};

inline detail::index_iterator<string_cells> string_cells::begin() const noexcept { return {*this, 0}; }
inline detail::index_iterator<string_cells> string_cells::end() const noexcept { return {*this, size_}; }

/// One column of a batch. A column borrows from its batch: a copy that outlives the batch throws stale_slice. Asking
/// for the wrong type throws usage_error, and a row past the end std::out_of_range. Dates can also be read as
/// std::int32_t, times and timestamps as std::int64_t in their own unit, and JSON and categories as text. A
/// timestamp(ns) column is read as timestamp_ns, never as timestamp.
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
        require(detail::data_type_of<T>());
        return {static_cast<const T*>(layout_.values), size()};
    }

    [[nodiscard]] string_cells strings() const {
        require(type_id::string);
        return string_cells{layout_};
    }

    /// For each row of a category column, gives the position of the row's text in categories(). A null has the code
    /// zero.
    [[nodiscard]] std::span<const std::int32_t> codes() const {
        require(type_id::category);
        return {static_cast<const std::int32_t*>(layout_.values), size()};
    }
    /// The distinct texts of a category column in this batch, in the order of their first rows. Each batch has its own
    /// list, so a code means nothing in another batch.
    [[nodiscard]] string_cells categories() const {
        require(type_id::category);
        string_cells texts{layout_};
        texts.codes_ = nullptr;
        texts.size_ = layout_.categories.count;
        return texts;
    }

    /// One value, or nothing for a null.
    template <cell_value T>
    [[nodiscard]] std::optional<T> get(std::size_t row) const {
        require(detail::data_type_of<T>());
        if (is_null(row)) return std::nullopt;
        if constexpr (std::same_as<T, bool>) {
            return detail::bit_at(layout_.values, row);
        } else if constexpr (detail::text_value<T>) {
            return T(string_cells{layout_}[row]);
        } else {
            return static_cast<const T*>(layout_.values)[row];
        }
    }

    /// Returns the number of members of a struct column, or 0 for any other column.
    [[nodiscard]] std::size_t child_count() const {
        return type().id == type_id::structure ? described().children.size() : 0;
    }
    /// A member of a struct column. It has the same rows, and is null wherever the struct is.
    /// The name is matched as by schema::find.
    [[nodiscard]] const column& child(std::size_t index) const;
    [[nodiscard]] const column& child(std::string_view member) const;

    /// In a list column, row r consists of the items from offsets()[r] up to offsets()[r + 1]. A null has no items.
    [[nodiscard]] std::span<const std::int32_t> offsets() const {
        require(type_id::list);
        return {static_cast<const std::int32_t*>(layout_.values), size() + 1};
    }
    /// The items of all the rows of a list column, one after another.
    [[nodiscard]] const column& items() const {
        require(type_id::list);
        return *layout_.children;
    }

private:
    friend struct column_access;

    [[nodiscard]] const field& described() const {
        layout_.borrowed.check();
        return *layout_.described;
    }
    void require(data_type wanted) const {
        if (!detail::reads_as(type(), wanted)) refuse_type(wanted);
    }
    [[noreturn]] void refuse_type(data_type wanted) const;
    [[noreturn]] void refuse_nulls() const;

    detail::column_layout layout_;
};

} // namespace millrace
