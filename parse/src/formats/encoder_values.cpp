#include "formats/encoder_values.hpp"

#include "formats/encoder_cells.hpp"
#include "text/utf8.hpp"

namespace millrace::detail {
namespace {

std::string with_bad_bytes_spelled(std::string_view bytes) {
    std::string text;
    for (std::size_t bad = 0; (bad = find_invalid_utf8(bytes)) != std::string_view::npos; bytes.remove_prefix(bad + 1))
        text.append(bytes.substr(0, bad)).append(printable(bytes.substr(bad, 1)));
    return text.append(bytes);
}

} // namespace

std::string as_json(std::string_view bytes) {
    const std::string text = with_bad_bytes_spelled(bytes);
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

// Each record's fields are laid side by side first, as the kernel takes them.
void encode_as_json_arrays(const record_block& records, printed_text& out) {
    printed_text fields;
    printed_text strings;
    std::vector<std::int32_t> offsets;
    std::vector<printed_cell> cells;
    for (const record each : records) {
        const auto lay_out = [&](auto text_of) {
            fields.clear();
            offsets.assign(1, 0);
            for (const slice text : each) {
                fields.append(text_of(text));
                offsets.push_back(static_cast<std::int32_t>(fields.size()));
            }
        };
        lay_out(std::identity{});
        if (!are_all_utf8({fields.data(), fields.size()}, offsets)) lay_out(with_bad_bytes_spelled);
        strings.clear();
        cells.resize(each.size());
        print_json_strings({offsets.data(), fields.data(), fields.size() + padding}, cells, strings);
        print_json_array(cells, strings, out);
        out.append("\n");
    }
}

} // namespace millrace::detail
