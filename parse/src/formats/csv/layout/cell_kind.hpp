#pragma once

#include <cstdint>
#include <string_view>

namespace millrace::detail {

/// What a cell looks like in any locale. This is far looser than type inference: it only tells names from data.
enum class cell_kind : std::uint8_t { missing, word, number, date };

cell_kind kind_of_cell(std::string_view text) noexcept;

constexpr bool is_value(cell_kind kind) noexcept { return kind >= cell_kind::number; }

} // namespace millrace::detail
