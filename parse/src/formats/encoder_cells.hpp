#pragma once

#include "formats/encoder.hpp"
#include "table/batch_data.hpp"
#include "values/print/rows.hpp"
#include "values/print/strings.hpp"

// What the encoders share. They print a tile of rows one column at a time, and then join its cells to rows.
namespace millrace::detail {

/// The rows of a column from `first` on, as many as there are cells for their text.
struct column_tile {
    const column_layout& values;
    std::size_t first;
    std::span<printed_cell> cells;

    [[nodiscard]] data_type type() const noexcept { return values.described->type; }
    [[nodiscard]] const std::int32_t* offsets() const noexcept {
        return static_cast<const std::int32_t*>(values.values) + first;
    }
    [[nodiscard]] string_run strings() const noexcept {
        const std::int32_t last_offset = static_cast<const std::int32_t*>(values.values)[values.size];
        return {offsets(), values.bytes, static_cast<std::size_t>(last_offset)};
    }

    /// Calls `print(strings, cells)` for all the rows of a string column at once, or for each row of a category.
    template <std::invocable<string_run, std::span<printed_cell>> Print>
    void print_strings(const Print& print) const {
        if (type().id != type_id::category) return print(strings(), cells);
        const auto [starts, count] = values.categories;
        const std::int32_t* const codes = offsets();
        for (std::size_t row = 0; row < cells.size(); ++row)
            print(string_run{starts + codes[row], values.bytes, static_cast<std::size_t>(starts[count])},
                  cells.subspan(row, 1));
    }

    /// For a type of fixed width, or bool. Returns whether all the values were finite.
    bool print_plain(printed_text& text) const;
    /// Gives each null this text in place of what was printed for it.
    void spell_nulls(std::string_view word, printed_text& text) const;
};

/// Prints the values of a field, with its members and items, as JSON.
class json_printer {
public:
    explicit json_printer(const field& described);

    /// NaN and the infinities become strings. Returns whether all the values were finite.
    bool print(const column_tile& tile, printed_text& text) const;

    /// `{"a":`, `,"b":` and `}`, followed by `after`.
    static row_pattern object_pattern(std::span<const field> members, std::string_view after);

private:
    bool print_lists(const column_tile& tile, printed_text& text) const;
    bool print_objects(const column_tile& tile, printed_text& text) const;

    std::vector<json_printer> children_;
    row_pattern object_;
};

/// Adds `[a,b]` to `out`, which may be `text` itself.
printed_cell print_json_array(std::span<const printed_cell> items, const printed_text& text, printed_text& out);

/// Calls `print(column index, tile, text)` for each tile of each column, and adds the rows to `out`.
template <std::invocable<std::size_t, const column_tile&, printed_text&> Print>
void print_rows(const row_range& range, const row_pattern& pattern, printed_text& out, const Print& print) {
    // Few enough that a tile's slots stay in the first-level cache, or for a wide table in the second.
    const std::size_t columns = range.rows.column_count();
    const std::size_t rows_in_tile = std::clamp<std::size_t>(8192 / (columns + 1), 1, 32);
    std::vector<printed_cell> cells(columns * std::min(rows_in_tile, range.count));
    std::vector<const column_layout*> layouts(columns);
    for (std::size_t index = 0; index < columns; ++index)
        layouts[index] = &column_access::layout(range.rows.column(index));
    printed_text text;
    for (std::size_t done = 0; done < range.count; done += rows_in_tile) {
        const std::size_t rows = std::min(rows_in_tile, range.count - done);
        text.clear();
        for (std::size_t index = 0; index < columns; ++index)
            print(index, column_tile{*layouts[index], range.first + done, {&cells[index * rows], rows}}, text);
        pattern.join(cells.data(), rows, text, out);
    }
}

} // namespace millrace::detail
