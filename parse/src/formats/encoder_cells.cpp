#include "formats/encoder_cells.hpp"

#include "formats/encoder_values.hpp"
#include "values/print/numbers.hpp"
#include "values/values.hpp"

#include <bit>
#include <cstring>

namespace millrace::detail {
namespace {

void spell_as_json_strings(std::span<printed_cell> floats, printed_text& text) {
    for (printed_cell& cell : floats) {
        const std::string_view word = text.view(cell);
        if (word == "NaN") {
            cell = text.append("\"NaN\"");
        } else if (word.ends_with("inf")) {
            cell = text.append(word == "inf" ? "\"Infinity\"" : "\"-Infinity\"");
        }
    }
}

void print_json_values(const column_tile& tile, printed_text& text) {
    const string_run values = tile.strings();
    for (std::size_t row = 0; row < tile.cells.size(); ++row)
        tile.cells[row] =
            text.close_cell(print_json_value(values[row], text.room(most_json_bytes(values[row].size()))));
}

} // namespace

bool column_tile::print_plain(printed_text& text) const {
    if (type().id != type_id::boolean)
        return print_values(type(), static_cast<const char*>(values.values) + first * value_bytes(type().id), cells,
                            text);
    const std::array words{text.append("false"), text.append("true")};
    for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = words[bit_at(values.values, first + row) ? 1 : 0];
    return true;
}

void column_tile::spell_nulls(std::string_view word, printed_text& text) const {
    if (values.null_count == 0) return;
    const printed_cell null = text.append(word);
    for (std::size_t row = 0; row < cells.size();) {
        const std::size_t bit = (first + row) % 64;
        const std::size_t count = std::min(64 - bit, cells.size() - row);
        std::uint64_t nulls = ~values.validity[(first + row) / 64] >> bit & ~std::uint64_t{0} >> (64 - count);
        for (; nulls != 0; nulls &= nulls - 1) cells[row + std::countr_zero(nulls)] = null;
        row += count;
    }
}

json_printer::json_printer(const field& described) {
    children_.reserve(described.children.size());
    for (const field& child : described.children) children_.emplace_back(child);
    if (described.type.id == type_id::structure) object_ = object_pattern(described.children, "");
}

row_pattern json_printer::object_pattern(std::span<const field> members, std::string_view after) {
    std::vector<std::string> parts;
    for (const field& member : members) parts.push_back(concat(parts.empty() ? '{' : ',', as_json(member.name), ':'));
    parts.push_back(concat(parts.empty() ? "{}" : "}", after));
    return row_pattern{parts};
}

bool json_printer::print(const column_tile& tile, printed_text& text) const {
    bool finite = true;
    switch (tile.type().id) {
    case type_id::string:
    case type_id::category:
        tile.print_strings(
            [&](string_run strings, std::span<printed_cell> cells) { print_json_strings(strings, cells, text); });
        break;
    case type_id::json: print_json_values(tile, text); break;
    case type_id::list: finite = print_lists(tile, text); break;
    case type_id::structure: finite = print_objects(tile, text); break;
    case type_id::date:
    case type_id::time:
    case type_id::timestamp:
        tile.print_plain(text);
        for (printed_cell& cell : tile.cells) quote_in_slot(cell, text.data());
        break;
    default:
        finite = tile.print_plain(text);
        if (!finite) spell_as_json_strings(tile.cells, text);
    }
    tile.spell_nulls("null", text);
    return finite;
}

bool json_printer::print_lists(const column_tile& tile, printed_text& text) const {
    const std::int32_t* const offsets = tile.offsets();
    const auto first = static_cast<std::size_t>(offsets[0]);
    std::vector<printed_cell> items(static_cast<std::size_t>(offsets[tile.cells.size()]) - first);
    const bool finite =
        items.empty() || children_[0].print({column_access::layout(*tile.values.children), first, items}, text);
    for (std::size_t row = 0; row < tile.cells.size(); ++row) {
        const auto own = std::span{items}.subspan(offsets[row] - first, offsets[row + 1] - offsets[row]);
        tile.cells[row] = print_json_array(own, text, text);
    }
    return finite;
}

bool json_printer::print_objects(const column_tile& tile, printed_text& text) const {
    const std::size_t rows = tile.cells.size();
    std::vector<printed_cell> members(rows * children_.size());
    bool finite = true;
    for (std::size_t index = 0; index < children_.size(); ++index) {
        const column_tile member{
            column_access::layout(tile.values.children[index]), tile.first, {&members[index * rows], rows}};
        finite = children_[index].print(member, text) && finite;
    }
    object_.join(members.data(), rows, text, text, tile.cells.data());
    return finite;
}

printed_cell print_json_array(std::span<const printed_cell> items, const printed_text& text, printed_text& out) {
    std::size_t bytes = items.size() + 2;
    for (const printed_cell& item : items) bytes += item.size;
    char* end = out.room(bytes);
    const char* const cells = text.data();
    *end++ = '[';
    for (const printed_cell& item : items) {
        // A copy of fixed size compiles to no call. The next item overwrites the excess.
        constexpr std::size_t short_bytes = 48;
        std::array<char, short_bytes> start;
        std::memcpy(start.data(), cells + item.at, short_bytes);
        std::memcpy(end, start.data(), short_bytes);
        if (item.size > short_bytes) std::memcpy(end, cells + item.at, item.size);
        end += item.size;
        *end++ = ',';
    }
    if (items.empty()) ++end;
    end[-1] = ']';
    return out.close_cell(end);
}

} // namespace millrace::detail
