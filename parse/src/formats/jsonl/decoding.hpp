#pragma once

#include "formats/format.hpp"
#include "formats/jsonl/key_paths.hpp"
#include "formats/jsonl/syntax.hpp"

#include <unordered_set>

namespace millrace::detail {

/// Holds the settings that follow from the options and the start of one input, and do not depend on column types.
struct json_settings {
    json_syntax syntax;
    value_syntax value_format; ///< Applies to strings in columns that are given another type.
    std::vector<std::string> required_names;
    std::size_t usual_row_bytes = 0; ///< The size of a typical row's text.
    on_error policy = on_error::fail;
    bool lacks_named_path = false; ///< An option names a path that only another input can have.
    bool may_have_rivals = true;   ///< Keys that the sample lacks may suit a chosen name better.
    bool keeps_empty_rows = false;
    bool refuses_unknown_keys = false;
    bool limits_rows = false; ///< Rows past max_rows are not evidence, so each finding must have its own row.
};

/// Names a place that a chosen column's name would have referred to, if the sample had contained the place.
struct rival_keys {
    std::size_t column = 0;
    key_path keys;
};

/// Holds all that is needed to decode any block of one input.
struct json_decoding : json_settings {
    json_decoding() = default;
    json_decoding(json_settings settings, const table_shape& table, typing_mode how);
    json_decoding(const json_decoding&) = delete;

    typing_mode mode;
    std::vector<column_shape> columns;
    std::shared_ptr<const schema> described;
    /// Lists the paths at which each column's values may occur. If the list is empty, each key of a row is the column
    /// of that name.
    std::vector<std::vector<key_path>> sources;
    std::vector<rival_keys> rivals;
    std::unordered_set<const column_shape*> required; ///< These shapes must not be null unless their parent is null.
    /// The rows are not split into columns, unless a wide row turns up.
    bool watches_rows = false;

private:
    void add_sources(column_shape& column);
};

} // namespace millrace::detail
