#pragma once

#include "formats/csv/scan/indexed_text.hpp"
#include "text/messages.hpp"

#include <optional>
#include <utility>

namespace millrace::detail {

/// The cells that some lines were cut into, in the form of a plain_copy, which the column kernels read. The text is a
/// copy of the lines. Each cell has two entries, for the bytes before and after it, so cells may stand in any order:
///
///     text      n=1 msg="a\tb"<LF>    ...."a<tab>b"      a decoded cell follows the lines, after its place in them
///     entries    ^ ^                     ^         ^
class line_cells {
public:
    /// `lines` must outlive this object.
    line_cells(const indexed_text& lines, std::size_t width, std::size_t most_rows);

    /// A column_plan's `field` for cell number `cell`.
    static constexpr std::uint32_t field_of(std::size_t cell) noexcept {
        return static_cast<std::uint32_t>(2 * cell + 1);
    }
    static constexpr std::size_t cell_of(std::uint32_t field) noexcept { return field / 2; }

    // A row is opened, some of its cells are set, and then it is kept or another is opened in its place.

    void open_row() noexcept {
        for (std::size_t cell = 0; cell < width_; ++cell) place_cell(cell, absent_, absent_);
    }
    /// `written` must lie in the lines. It must either be in double quotes or not start with a double quote. Empty text
    /// is null.
    void set(std::size_t cell, std::string_view written) noexcept {
        const std::uint32_t begin = position_of(written.data());
        place_cell(cell, begin, begin + static_cast<std::uint32_t>(written.size()));
    }
    /// Sets a cell to text that set() cannot take. The text stands for what is written at `source`.
    void set_text(std::size_t cell, std::string_view text, const char* source);
    [[nodiscard]] bool is_set(std::size_t cell) const noexcept { return row_[2 * cell + 1] != absent_; }
    /// Returns the row's first entry.
    std::uint32_t keep_row() noexcept {
        return static_cast<std::uint32_t>(std::exchange(row_, row_ + 2 * width_) - entries_);
    }

    void finish() noexcept;

    // The following members are valid after finish().

    [[nodiscard]] const indexed_text& text() const noexcept { return text_; }
    /// Where the cell that ends at this entry is written in the lines, or nothing if it was never set.
    [[nodiscard]] std::optional<std::uint32_t> source_of(std::size_t entry) const noexcept;

private:
    [[nodiscard]] std::uint32_t position_of(const char* byte) const noexcept {
        return static_cast<std::uint32_t>(byte - lines_start_) + first_line_;
    }
    void place_cell(std::size_t cell, std::uint32_t begin, std::uint32_t end) noexcept {
        row_[2 * cell] = begin - 1;
        row_[2 * cell + 1] = end;
    }

    const indexed_text& lines_;
    const char* lines_start_;
    std::size_t width_;
    indexed_text text_;
    std::uint32_t absent_; ///< The position, before the first line, of every cell that is not set.
    std::uint32_t first_line_;
    std::uint32_t* entries_;
    std::uint32_t* row_;
};

/// Why a line gives no row.
struct line_fault {
    const char* at;
    fault_kind kind;
    std::string what;
};

} // namespace millrace::detail
