#pragma once

#include "table/arrow_values.hpp"

// Arrow's string views:
//
// bytes     0..3   4..7     8..11    12..15
// short     size   the text, padded with zeros
// long      size   prefix   buffer   offset
//
// Whether a row is short or long is as good as random, so the code here does not branch on the size.
namespace millrace::detail {

inline constexpr std::size_t arrow_view_bytes = 16;
inline constexpr std::uint32_t longest_inline_view = 12;

/// Finds the strings of an array of views. Its buffers are the validity, the views, the texts, and the sizes of the
/// text buffers.
class arrow_view_reader {
public:
    struct text {
        const char* start;
        std::int64_t size;
        /// The bytes from `start` to the end of its buffer. Less than `size` if the view is invalid.
        std::int64_t readable;
    };

    explicit arrow_view_reader(const ArrowArray& array) noexcept
        : buffers_{array.buffers}, sizes_index_{array.n_buffers - 1},
          view_bytes_{(array.offset + array.length) * std::int64_t{arrow_view_bytes}} {}

    /// A short string is treated as if the buffer of views were its text buffer.
    text operator[](std::int64_t row) const noexcept {
        const std::int64_t place = row * std::int64_t{arrow_view_bytes};
        const auto word = [view = buffer(1) + place](int at) {
            return std::int64_t{unaligned_at<std::uint32_t>(view, at)};
        };
        const std::int64_t size = word(0);
        const std::int64_t is_long = size > longest_inline_view ? 1 : 0;
        const std::int64_t index = 1 + is_long * (word(2) + 1);
        const std::int64_t offset = place + 4 + is_long * (word(3) - place - 4);
        if (index >= sizes_index_) [[unlikely]]
            return {nullptr, size, -1};
        const std::array sizes{reinterpret_cast<const char*>(&view_bytes_), buffer(sizes_index_)};
        const std::int64_t readable = unaligned_at<std::int64_t>(sizes[is_long], is_long * word(2)) - offset;
        if (readable < 0) [[unlikely]]
            return {nullptr, size, -1};
        return {buffer(index) + offset, size, readable};
    }

private:
    [[nodiscard]] const char* buffer(std::int64_t index) const noexcept {
        return static_cast<const char*>(buffers_[index]);
    }

    const void* const* buffers_;
    std::int64_t sizes_index_;
    std::int64_t view_bytes_;
};

/// Writes a view for each row of a string column. A long string stays in the column's bytes, which are the one buffer
/// that the views point into.
void write_arrow_views(const column_layout& strings, char* out) noexcept;

} // namespace millrace::detail
