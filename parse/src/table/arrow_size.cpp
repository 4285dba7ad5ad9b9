// Estimates how large some rows of an Arrow array are once copied. A dictionary or a view may stand for a long value
// many times, so the size of the array's buffers says nothing about the size of the copy.

#include "table/arrow_copy.hpp"
#include "table/arrow_values.hpp"

namespace millrace::detail {
namespace {

/// Adds up `bytes_of(row)` over the rows that are not null, until the sum is more than `most`.
template <std::invocable<std::int64_t> BytesOf>
std::size_t sum_over_values(const ArrowArray& array, std::int64_t begin, std::int64_t end, std::size_t most,
                            BytesOf bytes_of) noexcept {
    const char* const validity = validity_of(array);
    std::size_t bytes = 0;
    for (std::int64_t row = begin; row < end && bytes <= most; ++row) {
        if (validity == nullptr || arrow_bit_at(validity, row)) bytes += bytes_of(row);
    }
    return bytes;
}

/// Estimates the bytes of the texts, items or members of the rows from `begin` to `end`, which include the array's
/// offset.
std::size_t estimate_content_bytes(const arrow_layout& layout, const ArrowArray& array, std::int64_t begin,
                                   std::int64_t end, std::size_t most) noexcept {
    using kind = arrow_layout::kind;
    const auto buffer = [&](int index) { return static_cast<const char*>(array.buffers[index]); };
    const auto offset_at = [&](std::int64_t row) { return signed_at(buffer(1), layout.width, row); };
    const auto span_of_offsets = [&] {
        return offset_at(begin) >= 0 ? std::max(offset_at(end), offset_at(begin)) - offset_at(begin) : 0;
    };
    const auto items = [&](std::int64_t first, std::int64_t count) {
        return estimate_arrow_bytes(layout.children.front(), **array.children, first, count, most);
    };
    const auto width = static_cast<std::int64_t>(layout.width);
    switch (layout.held) {
    case kind::texts: return static_cast<std::size_t>(span_of_offsets());
    case kind::fixed_texts: return static_cast<std::size_t>((end - begin) * width);
    case kind::uuids: return static_cast<std::size_t>((end - begin) * 36);
    case kind::text_views:
        return sum_over_values(array, begin, end, most, [views = buffer(1)](std::int64_t row) {
            return std::size_t{unaligned_at<std::uint32_t>(views, 4 * row)};
        });
    case kind::lists: return items(offset_at(begin), span_of_offsets());
    case kind::fixed_lists: return items(begin * width, (end - begin) * width);
    case kind::list_views:
        return sum_over_values(array, begin, end, most, [&](std::int64_t row) {
            return items(offset_at(row), signed_at(buffer(2), layout.width, row));
        });
    case kind::dictionary:
        return sum_over_values(array, begin, end, most, [&](std::int64_t row) {
            return estimate_arrow_bytes(layout.children.back(), *array.dictionary,
                                        dictionary_index_at(layout, array, row), 1, most);
        });
    case kind::structs: {
        std::size_t bytes = 0;
        for (std::size_t index = 0; index < layout.children.size() && bytes <= most; ++index)
            bytes += estimate_arrow_bytes(layout.children[index], *array.children[index], begin, end - begin, most);
        return bytes;
    }
    default: return 0;
    }
}

} // namespace

std::size_t estimate_arrow_bytes(const arrow_layout& layout, const ArrowArray& array, std::int64_t first,
                                 std::int64_t count, std::size_t most) noexcept {
    constexpr std::size_t entry_bytes = 8; // An entry is a number or an offset.
    if (first < 0 || count <= 0 || first > array.length - count) return 0;
    if (static_cast<std::size_t>(count) > most / entry_bytes) return most + 1;
    const std::int64_t begin = array.offset + first;
    return static_cast<std::size_t>(count) * entry_bytes +
           std::min(estimate_content_bytes(layout, array, begin, begin + count, most), most);
}

} // namespace millrace::detail
