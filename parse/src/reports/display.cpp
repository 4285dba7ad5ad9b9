#include "reports/display_grid.hpp"
#include "text/messages.hpp"

#include <millrace/parse/text/escape.hpp>

namespace millrace {
namespace {

using detail::display_grid;
using detail::displayed_column;

template <std::invocable<const displayed_column&> CellOf>
std::string aligned_line(const display_grid& grid, CellOf cell_of) {
    std::string line;
    for (const displayed_column& each : grid.columns) {
        const std::string cell = cell_of(each);
        const std::string blanks(each.width - terminal_width(cell), ' ');
        line.append(each.is_number ? blanks + cell : cell + blanks).append(display_grid::gap);
    }
    return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

std::string escaped_for_html(std::string_view text) {
    std::string html;
    for (const char each : text) {
        switch (each) {
        case '&': html += "&amp;"; break;
        case '<': html += "&lt;"; break;
        case '>': html += "&gt;"; break;
        case '"': html += "&quot;"; break;
        default: html += each;
        }
    }
    return html;
}

std::size_t row_count_of(const display_grid& grid) noexcept {
    return grid.columns.empty() ? 0 : grid.columns.front().cells.size();
}

} // namespace

std::string display_as_text(const table& rows, display_options options) {
    const display_grid grid{rows, options};
    std::string text;
    for (std::size_t row = 0; row < row_count_of(grid); ++row) {
        text += aligned_line(grid, [row](const displayed_column& each) { return each.cells[row]; });
        if (row + 1 == display_grid::heading_rows)
            text += aligned_line(grid, [](const displayed_column& each) { return std::string(each.width, '-'); });
    }
    for (const std::string& note : grid.notes) text += note + '\n';
    return text;
}

std::string display_as_html(const table& rows, display_options options) {
    const display_grid grid{rows, options};
    std::string head;
    std::string body;
    for (std::size_t row = 0; row < row_count_of(grid); ++row) {
        std::string& section = row < display_grid::heading_rows ? head : body;
        const std::string_view tag = row == 0 ? "th" : "td";
        section += "<tr>";
        for (const displayed_column& each : grid.columns) {
            section +=
                detail::concat('<', tag, " style=\"white-space:pre;text-align:", each.is_number ? "right" : "left",
                               "\">", escaped_for_html(each.cells[row]), "</", tag, '>');
        }
        section += "</tr>\n";
    }
    // Without these classes, a notebook typesets the text between two dollar signs as a formula.
    std::string html = "<div class=\"tex2jax_ignore mathjax_ignore\"><table>\n<thead>\n" + head +
                       "</thead>\n<tbody>\n" + body + "</tbody>\n</table>\n";
    for (const std::string& note : grid.notes) html += "<p>" + escaped_for_html(note) + "</p>\n";
    return html + "</div>\n";
}

} // namespace millrace
