#include "formats/logs/line_cells.hpp"

#include <cstring>

namespace millrace::detail {

line_cells::line_cells(const indexed_text& lines, std::size_t width, std::size_t most_rows)
    : lines_{lines}, lines_start_{lines.view().data()}, width_{width}, text_{0, lines.size() + lines.size() / 8},
      absent_{text_.begin()}, first_line_{absent_ + 1}, entries_{text_.spare_entries(2 * width * (most_rows + 1) + 1)},
      row_{entries_} {
    text_.append("\n");
    text_.append(lines.view());
}

void line_cells::set_text(std::size_t cell, std::string_view text, const char* source) {
    const auto source_position = static_cast<std::uint32_t>(source - lines_.base());
    const std::size_t bytes = sizeof source_position + text.size() + 3;
    char* out = text_.room(bytes).data();
    std::memcpy(out, &source_position, sizeof source_position);
    out += sizeof source_position;
    *out++ = '"';
    out = std::ranges::copy(text, out).out;
    *out++ = '"';
    *out = '\n';
    const std::uint32_t begin = text_.end() + sizeof source_position;
    text_.commit(bytes);
    place_cell(cell, begin, text_.end() - 1);
}

void line_cells::finish() noexcept {
    *row_ = text_.end() - 1; // The last entry says where the text ends.
    text_.commit_entries(static_cast<std::size_t>(row_ - entries_) + 1, seen::quotes);
}

std::optional<std::uint32_t> line_cells::source_of(std::size_t entry) const noexcept {
    const std::uint32_t begin = entries_[entry - 1] + 1;
    if (begin == absent_) return std::nullopt;
    if (begin - first_line_ <= lines_.size()) return begin - first_line_ + lines_.begin();
    std::uint32_t source_position = 0;
    std::memcpy(&source_position, text_.base() + begin - sizeof source_position, sizeof source_position);
    return source_position;
}

} // namespace millrace::detail
