#include "values/print/rows.hpp"

#include "values/print/kernels.hpp"

namespace millrace::detail {

row_pattern::row_pattern(std::span<const std::string> parts) {
    for (const std::string& part : parts) {
        parts_.push_back({bytes_.size(), part.size()});
        bytes_ += part;
    }
    bytes_.append(padding, '\0');
    const auto is_separator = [&](const std::string& part) { return part.size() == 1 && part == parts[1]; };
    has_single_separator_ =
        parts.size() > 2 && parts[0].empty() && std::ranges::all_of(parts.subspan(1, parts.size() - 2), is_separator);
}

void row_pattern::join(const printed_cell* cells, std::size_t rows, const printed_text& text, printed_text& out,
                       printed_cell* joined) const {
    std::size_t bytes = rows * (bytes_.size() - padding);
    for (const printed_cell& cell : std::span{cells, rows * (parts_.size() - 1)}) bytes += cell.size;
    char* const room = out.room(bytes);
    const join_request request{parts_, bytes_.data(), has_single_separator_, cells, text.data(), rows, joined};
    out.end_at(active_printers().rows(request, out.data(), room));
}

char* join_rows_plainly(const join_request& request, const char* base, char* out) {
    const auto add = [&](const char* bytes, printed_cell cell) { out = std::copy_n(bytes + cell.at, cell.size, out); };
    for (std::size_t row = 0; row < request.rows; ++row) {
        const char* const begin = out;
        add(request.part_bytes, request.parts[0]);
        for (std::size_t part = 1; part < request.parts.size(); ++part) {
            add(request.cell_bytes, request.cells[(part - 1) * request.rows + row]);
            add(request.part_bytes, request.parts[part]);
        }
        if (request.joined != nullptr)
            request.joined[row] = {static_cast<std::size_t>(begin - base), static_cast<std::size_t>(out - begin)};
    }
    return out;
}

} // namespace millrace::detail
