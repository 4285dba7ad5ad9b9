#include "table/arrow_views.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace millrace::detail {
namespace {

/// Each mask selects the bytes of a view that hold text. There is a mask for each short size, and a last mask for long
/// strings.
constexpr auto inline_view_masks = [] {
    std::array<std::array<std::uint8_t, arrow_view_bytes>, longest_inline_view + 2> masks{};
    for (std::size_t size = 0; size <= longest_inline_view; ++size) std::fill_n(masks[size].begin() + 4, size, 0xFF);
    std::fill_n(masks.back().begin() + 4, 4, 0xFF);
    return masks;
}();

/// `text` must have 12 readable bytes.
void write_view(const char* text, std::uint32_t offset, std::uint32_t size, char* out) noexcept {
    std::array<std::uint64_t, 2> mask{};
    std::memcpy(mask.data(), inline_view_masks[std::min(size, longest_inline_view + 1)].data(), sizeof mask);
    std::uint32_t prefix = 0;
    std::uint64_t rest = 0;
    std::memcpy(&prefix, text, sizeof prefix);
    std::memcpy(&rest, text + sizeof prefix, sizeof rest);
    const std::uint64_t is_long = size > longest_inline_view ? 1 : 0;
    const std::uint64_t low = (std::uint64_t{prefix} << 32U & mask[0]) | size;
    const std::uint64_t high = (rest & mask[1]) | (is_long * offset) << 32U;
    std::memcpy(out, &low, sizeof low);
    std::memcpy(out + sizeof low, &high, sizeof high);
}

} // namespace

void write_arrow_views(const column_layout& strings, char* out) noexcept {
    const auto* const offsets = static_cast<const std::uint32_t*>(strings.values);
    const char* const bytes = strings.bytes;
    const std::size_t rows = strings.size;
    const std::uint32_t end = offsets[rows];
    for (std::size_t row = 0; row < rows; ++row, out += arrow_view_bytes) {
        const std::uint32_t offset = offsets[row];
        const std::uint32_t size = offsets[row + 1] - offset;
        if (end - offset >= longest_inline_view) [[likely]] {
            write_view(bytes + offset, offset, size, out);
        } else {
            std::array<char, longest_inline_view> padded{};
            std::copy_n(bytes + offset, size, padded.begin());
            write_view(padded.data(), offset, size, out);
        }
    }
}

} // namespace millrace::detail
