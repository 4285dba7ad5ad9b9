#pragma once

#include "formats/format.hpp"
#include "formats/jsonl/key_paths.hpp"
#include "formats/jsonl/syntax.hpp"

#include <unordered_set>

namespace millrace::detail {

/// What the options and the start of one input say, whatever the types of its columns.
struct json_settings {
    json_syntax syntax;
    value_syntax value_format; ///< Of the strings in columns that are given another type.
    std::vector<std::string> required_names;
    std::size_t usual_row_bytes = 0; ///< As text.
    on_error policy = on_error::fail;
    bool lacks_named_path = false; ///< An option names one that only another input can have.
    bool may_have_rivals = true;   ///< Keys that the sample lacks may suit a chosen name better.
    bool keeps_empty_rows = false;
    bool refuses_unknown_keys = false;
    bool limits_rows = false; ///< Rows past max_rows are no evidence, so each finding must have its own row.
};

/// A place that a chosen column's name would have stood for, had the sample shown it.
struct rival_keys {
    std::size_t column = 0;
    key_path keys;
};

/// All that is needed to decode any block of one input.
struct json_decoding : json_settings {
    json_decoding() = default;
    json_decoding(json_settings settings, const table_shape& table, typing_mode how);
    json_decoding(const json_decoding&) = delete;

    typing_mode mode;
    std::vector<column_shape> columns;
    std::shared_ptr<const schema> described;
    /// Where each column's values may stand. Empty: each key of a row is the column of that name.
    std::vector<std::vector<key_path>> sources;
    std::vector<rival_keys> rivals;
    std::unordered_set<const column_shape*> required; ///< Must not be null wherever its parent is not.
    bool watches_rows = false;                        ///< The rows stay whole, unless a wide one turns up.

private:
    void add_sources(column_shape& column);
};

} // namespace millrace::detail
