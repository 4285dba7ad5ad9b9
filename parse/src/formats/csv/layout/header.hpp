#pragma once

#include "formats/csv/layout/frame.hpp"

namespace millrace::detail {

inline constexpr std::string_view schema_as_width_source = "the schema";

/// The names of a table's fields, and where they come from.
struct table_header {
    std::vector<std::string> names;
    place start; ///< Of the header, or else of the first row.
    /// Names the source of the expected field count, for messages: "the header on line 3".
    std::string width_source;
    /// The header is the first line, and any input that starts with that line has the same layout.
    bool is_plain = false;
    std::vector<std::string> notices;
};

/// Names the fields by the frame's header, or else by the schema or their numbers. Throws parse_error.
table_header name_fields(sample& records, const frame& found, const table_options& options);

/// Without a header, a schema lists every column in order, unless it calls them all by number.
bool schema_lists_columns(const table_options& options);

/// Whether the options give a type to every column that is to be read, so that no sample need be waited for.
bool options_give_all_types(const table_header& header, const table_options& options);

} // namespace millrace::detail
