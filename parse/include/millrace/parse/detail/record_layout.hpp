#pragma once

#include <millrace/parse/detail/generation.hpp>

#include <cstdint>
#include <string_view>

namespace millrace::detail {

/// A record's fields, as entries of its block's index.
struct record_span {
    std::uint32_t first;
    std::uint32_t count;
};

/// A quoted field whose quotes were undoubled in place is shorter than its slot. This byte fills the rest.
inline constexpr char field_filler = '\xFF';

/// These flags say what the fields of a block may hold besides their text.
namespace field_marks {
inline constexpr unsigned quotes = 1;
} // namespace field_marks

/// Returns the text of the field that ends at `*end`. The previous index entry says where the field starts.
inline std::string_view field_at(const char* text, const std::uint32_t* end, unsigned marks) noexcept {
    const char* first = text + end[-1] + 1;
    const char* last = text + end[0];
    if ((marks & field_marks::quotes) == 0 || *first != '"') return {first, last};
    while (last[-1] == field_filler) --last;
    return {first + 1, last - 1};
}

/// The view of a verified block that line_block and record_block use.
struct record_layout {
    const char* text = nullptr;
    const std::uint32_t* ends = nullptr;
    const record_span* records = nullptr;
    std::size_t size = 0;
    std::uint64_t first_line = 0;
    unsigned marks = 0;
    stamp borrowed;
};

} // namespace millrace::detail
