#include "formats/encoder_cells.hpp"
#include "formats/jsonl/encoder.hpp"

#include <millrace/parse/detail/json_printing.hpp>

namespace millrace::detail {

std::string as_json(std::string_view text) {
    std::string json(most_json_bytes(text.size()), '\0');
    json.resize(static_cast<std::size_t>(print_json_string(text, json.data()) - json.data()));
    return json;
}

std::string as_json(data_type type, const void* value) {
    const field described{"", type};
    column_layout one;
    one.described = &described;
    one.size = 1;
    one.values = const_cast<void*>(value);
    printed_text text;
    printed_cell cell{};
    json_printer{described}.print({one, 0, {&cell, 1}}, text);
    return std::string{text.view(cell)};
}

std::string as_json_lines(const batch& rows) {
    const write_options options;
    encoded_text out;
    make_jsonl_encoder({rows.schema(), options, {}, {}})->encode({rows, 0, rows.row_count()}, out);
    return std::string{out.text.view()};
}

} // namespace millrace::detail
