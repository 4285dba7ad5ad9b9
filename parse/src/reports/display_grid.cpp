#include "reports/display_grid.hpp"

#include "formats/encoder_cells.hpp"
#include "text/messages.hpp"

#include <millrace/parse/text/escape.hpp>

namespace millrace::detail {
namespace {

/// Text that is cut shorter than this says too little to be worth its column.
constexpr std::size_t narrowest_cut_column = 12;

/// Cuts text to at most `width` columns, and adds an ellipsis if anything was cut.
std::string cut_to_width(std::string text, std::size_t width) {
    if (terminal_width(text) <= width) return text;
    std::size_t kept = 0;
    for (std::size_t used = 0;;) {
        const std::size_t bytes = utf8_character_bytes(std::string_view{text}.substr(kept));
        used += terminal_width(std::string_view{text}.substr(kept, bytes));
        if (used >= width) break;
        kept += bytes;
    }
    return text.erase(kept) + "\xE2\x80\xA6";
}

class cell_display {
public:
    /// No cell is shown wider than a line, so the rest of a long value need not be escaped.
    explicit cell_display(std::size_t line_width) noexcept
        : most_characters_{line_width != 0 ? 4 * line_width : std::string::npos} {}

    [[nodiscard]] std::string of_text(std::string_view text) const {
        const bool needs_quotes = text.empty() || text == "null" || text.front() == ' ' || text.back() == ' ';
        const std::string shown = printable(text, most_characters_);
        return needs_quotes ? '"' + shown + '"' : shown;
    }

    [[nodiscard]] std::string of_value(const column& values, std::size_t row) const {
        const column_layout& layout = column_access::layout(values);
        const type_id type = values.type().id;
        if (values.is_null(row)) return "null";
        if (holds_strings(type)) return of_text(text_at(layout, row));
        printed_text text;
        printed_cell cell{};
        json_printer{*layout.described}.print({layout, row, {&cell, 1}}, text);
        std::string_view json = text.view(cell);
        if (type != type_id::json && json.starts_with('"')) json = json.substr(1, json.size() - 2);
        return printable(json, most_characters_);
    }

private:
    std::size_t most_characters_;
};

displayed_column column_to_display(const table& rows, std::size_t index, display_options options) {
    using enum type_id;
    constexpr std::array numbers{int32, int64, uint64, float32, float64, decimal};
    const field& described = rows.schema()[index];
    const cell_display display{options.width};
    displayed_column shown;
    shown.is_number = std::ranges::count(numbers, described.type.id) != 0;
    shown.may_be_cut = is_text(described.type.id) || is_nested(described.type.id);
    shown.cells = {display.of_text(described.name), display.of_text(described.type_name())};
    std::size_t wanted = options.rows;
    for (const batch& part : rows.batches()) {
        for (std::size_t row = 0; row < part.row_count() && wanted != 0; ++row, --wanted)
            shown.cells.push_back(display.of_value(part.column(index), row));
    }
    for (const std::string& cell : shown.cells) shown.width = std::max(shown.width, terminal_width(cell));
    return shown;
}

/// Returns the width that a column would have if those cells that may be cut were cut to `limit`.
std::size_t width_under(const displayed_column& shown, std::size_t limit) {
    std::size_t width = std::min(shown.width, limit);
    if (shown.may_be_cut) return width;
    for (const std::string& cell : std::span{shown.cells}.subspan(1)) width = std::max(width, cell.size());
    return width;
}

std::size_t line_width_under(std::span<const displayed_column> columns, std::size_t limit) {
    std::size_t width = 0;
    for (const displayed_column& each : columns) width += width_under(each, limit) + display_grid::gap.size();
    return width - display_grid::gap.size();
}

/// Cuts the widest columns, all to one width and no more than is needed.
void cut_to_fit(std::vector<displayed_column>& columns, std::size_t line_width) {
    std::size_t limit = line_width;
    while (limit > 1 && line_width_under(columns, limit) > line_width) --limit;
    for (displayed_column& each : columns) {
        each.width = width_under(each, limit);
        for (std::string& cell : each.cells) cell = cut_to_width(std::move(cell), each.width);
    }
}

std::string note_on_columns(const schema& all, std::size_t shown, std::size_t line_width) {
    std::string note = concat("and ", count_of(all.size() - shown, "more column"));
    for (std::size_t index = shown; index < all.size() && note.size() < 4 * line_width; ++index)
        note += concat(index == shown ? ": " : ", ", cell_display{line_width}.of_text(all[index].name));
    return note;
}

} // namespace

display_grid::display_grid(const table& rows, display_options options) {
    const bool is_fitted = options.width != 0;
    for (std::size_t index = 0; index < rows.schema().size(); ++index) {
        columns.push_back(column_to_display(rows, index, options));
        if (is_fitted && line_width_under(columns, std::min(narrowest_cut_column, options.width)) > options.width) {
            columns.pop_back();
            break;
        }
    }
    if (is_fitted && !columns.empty()) cut_to_fit(columns, options.width);

    if (rows.row_count() > options.rows)
        notes.push_back(concat("and ", count_of(rows.row_count() - options.rows, "more row")));
    if (columns.size() < rows.schema().size())
        notes.push_back(note_on_columns(rows.schema(), columns.size(), options.width));
    for (std::string& note : notes) {
        if (is_fitted) note = cut_to_width(std::move(note), options.width);
    }
}

} // namespace millrace::detail
