#include "formats/csv/encoder.hpp"
#include "formats/jsonl/encoder.hpp"
#include "table/batch_data.hpp"
#include "values/values.hpp"

namespace millrace::detail {
namespace {

bool is_among(std::string_view extension, std::initializer_list<std::string_view> extensions) noexcept {
    return std::ranges::find(extensions, extension) != extensions.end();
}

format format_to_write(const encoder_request& asked) {
    if (asked.options.format != format::automatic) return asked.options.format;
    if (is_among(asked.extension, {".jsonl", ".ndjson", ".json"})) return format::jsonl;
    if (is_among(asked.extension, {".parquet", ".pq", ".arrow", ".feather", ".ipc", ".orc", ".avro", ".xlsx", ".xls",
                                   ".ods", ".xml", ".tar"})) {
        throw usage_error{concat(asked.report.input_name, ": only CSV and JSON Lines can be written, not ",
                                 asked.extension, "; choose another name, or set ", asked.option("format", "to"))};
    }
    return format::csv;
}

} // namespace

std::unique_ptr<encoder> make_encoder(const encoder_request& asked) {
    const std::string& line_end = asked.options.line_end;
    if (!line_end.empty() && line_end != "\n" && line_end != "\r\n")
        throw usage_error{concat(asked.report.option("line_end"), " must be LF or CRLF, not ", in_quotes(line_end))};
    return format_to_write(asked) == format::jsonl ? make_jsonl_encoder(asked) : make_csv_encoder(asked);
}

std::size_t estimate_text_bytes(const column& values, std::size_t first, std::size_t count) noexcept {
    const column_layout& layout = column_access::layout(values);
    const type_id type = layout.described->type.id;
    std::size_t bytes = count * (layout.described->name.size() + 4 + value_bytes(type));
    if (is_text(type) || type == type_id::list) {
        const std::int32_t* const offsets = static_cast<const std::int32_t*>(layout.values) + first;
        first = static_cast<std::size_t>(offsets[0]);
        count = static_cast<std::size_t>(offsets[count] - offsets[0]);
    }
    for (const column& child : std::span{layout.children, layout.described->children.size()})
        bytes += estimate_text_bytes(child, first, count);
    return bytes + (is_text(type) ? count : 0);
}

} // namespace millrace::detail
