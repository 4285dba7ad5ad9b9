#pragma once

#include "table/arrow_layout.hpp"
#include "table/column_builder.hpp"

#include <bit>

// These functions read values of fixed width in Arrow's buffers, which need not be aligned.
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

/// `width` must be at most four bytes.
inline std::int64_t unsigned_at(const char* values, std::size_t width, std::int64_t index) noexcept {
    return signed_at(values, width, index) & ((std::int64_t{1} << (8 * width)) - 1);
}

inline bool arrow_bit_at(const char* bits, std::int64_t index) noexcept {
    return (bits[index / 8] >> (index % 8) & 1) != 0;
}

/// Returns the first row after `row`, and at most `end`, whose bit differs from that of `row`.
inline std::int64_t end_of_equal_bits(const char* bits, std::int64_t row, std::int64_t end) noexcept {
    const unsigned flip = arrow_bit_at(bits, row) ? 0xFFU : 0U;
    for (; row < end; row = (row | 7) + 1) {
        const unsigned differing = (static_cast<unsigned char>(bits[row / 8]) ^ flip) >> (row % 8);
        if (differing != 0) return std::min(row + std::countr_zero(differing), end);
    }
    return end;
}

/// Returns the validity bitmap, or null if the array has no nulls.
inline const char* validity_of(const ArrowArray& array) noexcept {
    return array.null_count != 0 ? static_cast<const char*>(array.buffers[0]) : nullptr;
}

inline std::int64_t dictionary_index_at(const arrow_layout& layout, const ArrowArray& array,
                                        std::int64_t row) noexcept {
    const arrow_layout& indices = layout.children.front();
    const auto* const values = static_cast<const char*>(array.buffers[1]);
    return indices.held == arrow_layout::kind::unsigned_integers ? unsigned_at(values, indices.width, row)
                                                                 : signed_at(values, indices.width, row);
}

/// Adds the values from `begin` up to `end`. Throws usage_error for a value that the column's type would change.
void convert_arrow_values(const arrow_layout& layout, const char* values, std::int64_t begin, std::int64_t end,
                          column_builder& into);

} // namespace millrace::detail
