#pragma once

#include "simd/instruction_set.hpp"
#include "values/kernels/time_layout.hpp"

#include <array>
#include <span>
#include <string_view>

namespace millrace::detail {

/// A column is converted in tiles of this many rows: one word of its validity bitmap.
inline constexpr std::size_t tile_rows = 64;

/// Describes one column's cells in one tile. Cell r is text(ends[rows[r] - 1], ends[rows[r]]), both excluded.
struct cells {
    const char* text;
    const std::uint32_t* ends;
    const std::uint32_t* rows;
    std::size_t count;
    bool quotes = false; ///< A cell may be enclosed in quotes. Otherwise a quote is text.
    bool trims = false;  ///< Blanks around a value do not count.
    char decimal = '.';
    const time_layout* times = &any_iso_time;
    std::uint8_t precision = 0; ///< `precision` and `scale` apply to a decimal column.
    std::uint8_t scale = 0;

    /// Returns a cell with its quotes and blanks.
    [[nodiscard]] std::string_view written(std::size_t row) const noexcept {
        const std::uint32_t* const end = ends + rows[row];
        return {text + end[-1] + 1, text + end[0]};
    }
};

/// One bit for each of the first `count` cells of a tile. `count` is at least one.
constexpr std::uint64_t first_cells(std::size_t count) noexcept { return ~std::uint64_t{0} >> (tile_rows - count); }

/// Returns one bit for each cell that the tile has.
constexpr std::uint64_t every_cell(const cells& column) noexcept { return first_cells(column.count); }

/// Each mask has one bit for each cell. A kernel takes only the common formats, and leaves the rest as `odd` to the
/// scalar reference, convert_value(). The kernel writes zero for an empty cell, and may write on to the next multiple
/// of 64 bytes.
struct cell_masks {
    std::uint64_t empty;
    std::uint64_t odd;
};

using value_kernel = cell_masks(const cells& column, void* values);

/// This stands in for a column that has no kernel, and leaves every cell to the reference.
inline cell_masks leave_all_cells(const cells& column, void* /*values*/) { return {0, every_cell(column)}; }

/// Says where a string column's next cell goes.
struct string_sink {
    char* bytes;
    std::int32_t* offsets; ///< For row r of the tile, offsets[r + 1] is where the cell ends.
    std::uint64_t empty;
};

struct string_rules {
    bool quotes;
    bool doubled;
    bool trims;
    /// Bit n is set if a cell of n bytes could be a null word. Bit 63 also covers longer cells.
    std::uint64_t odd_lengths;

    /// Takes the quotes off a raw cell, and returns whether read_field() would do no more to the cell.
    [[nodiscard]] bool unwrap_in_place(std::string_view& cell) const noexcept {
        if (cell.empty() || (odd_lengths >> std::min<std::size_t>(cell.size(), 63) & 1U) != 0) return false;
        if (cell.front() == '"' && quotes) {
            if (cell.back() != '"') return false;
            cell = cell.substr(1, cell.size() - 2);
            return !doubled || cell.find('"') == std::string_view::npos;
        }
        const unsigned char highest_blank = trims ? ' ' : 0;
        return static_cast<unsigned char>(cell.front()) > highest_blank &&
               static_cast<unsigned char>(cell.back()) > highest_blank;
    }
};

/// Copies cells from number `from`, and returns the number of the first cell that is left to read_field().
using string_kernel = std::size_t(const cells& column, std::size_t from, const string_rules& rules, string_sink& sink);

/// Holds the kernels for one instruction set. The arrays are indexed by whether cells may be quoted.
struct kernel_set {
    std::array<value_kernel*, 2> int32, int64, uint64, float32, float64, date, timestamp;
    std::array<value_kernel*, 2> formatted_date, formatted_timestamp, fixed_point;
    /// These kernels write their values as the bits of one word.
    std::array<value_kernel*, 2> inferred_bool, given_bool;
    string_kernel* strings;
};

const kernel_set& active_kernels() noexcept;

} // namespace millrace::detail
