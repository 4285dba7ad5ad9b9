#pragma once

#include "table/arrow_layout.hpp"
#include "table/column_builder.hpp"

// Values of fixed width in Arrow's buffers, which need not be aligned.
namespace millrace::detail {

template <class T>
T unaligned_at(const char* values, std::int64_t index) noexcept {
    T value{};
    std::memcpy(&value, values + index * std::int64_t{sizeof value}, sizeof value);
    return value;
}

inline std::int64_t signed_at(const char* values, std::size_t width, std::int64_t index) noexcept {
    if (width == 4) return unaligned_at<std::int32_t>(values, index);
    if (width == 8) return unaligned_at<std::int64_t>(values, index);
    return width == 2 ? unaligned_at<std::int16_t>(values, index) : unaligned_at<std::int8_t>(values, index);
}

/// For a width of up to four bytes.
inline std::int64_t unsigned_at(const char* values, std::size_t width, std::int64_t index) noexcept {
    return signed_at(values, width, index) & ((std::int64_t{1} << (8 * width)) - 1);
}

inline bool truth_at(const char* bits, std::int64_t index) noexcept {
    return (bits[index / 8] >> (index % 8) & 1) != 0;
}

/// Adds the values from `begin` up to `end`. Throws usage_error for one that the column's type would change.
void convert_arrow_values(const arrow_layout& layout, const char* values, std::int64_t begin, std::int64_t end,
                          column_builder& into);

} // namespace millrace::detail
