#pragma once

#include "formats/jsonl/key_paths.hpp"
#include "formats/jsonl/sample.hpp"

#include <unordered_set>

namespace millrace::detail {

/// The name that stands for a whole row, as JSON.
inline constexpr std::string_view whole_row_name = "$";

/// A place that a chosen column's name would have stood for, had the sample shown it.
struct rival_keys {
    std::size_t column = 0;
    key_path keys;
};

/// All that is needed to decode any block of one input.
struct json_reading {
    json_reading() = default;
    json_reading(const json_reading&) = delete;

    json_syntax syntax;
    value_syntax spelling; ///< Of the strings in columns that are given another type.
    std::vector<column_shape> columns;
    std::shared_ptr<const schema> described;
    std::vector<column_shape> findings;
    /// Where each column's values may stand. Empty: each key of a row is the column of that name.
    std::vector<std::vector<key_path>> sources;
    std::vector<rival_keys> rivals;
    std::unordered_set<const column_shape*> required; ///< Must not be null wherever its parent is not.
    std::size_t most_columns = 0;                     ///< With more, the keys of the rows are data, or too many.
    std::size_t usual_row_bytes = 0;                  ///< As text.
    on_error policy = on_error::fail;
    bool widens = false;
    bool lacks_named_path = false; ///< An option names one that only another input can have.
    bool keeps_empty_rows = false;
    bool refuses_unknown_keys = false;
};

/// Fills in all but the syntax. Throws parse_error and usage_error.
void choose_json_columns(const json_sample& sample, const plan_request& request, json_reading& reading,
                         std::vector<std::string>& notices);

/// Why a row cannot have one more key.
std::string too_many_keys(const json_reading& reading, const reporter& report);

} // namespace millrace::detail
