#pragma once

#include "memory/column_arena.hpp"
#include "table/batch_data.hpp"
#include "values/values.hpp"

#include <functional>
#include <span>

// These are the services that the JSON format offers to other formats, which may not include its headers. The code is
// in jsonl/cells.cpp.
namespace millrace::detail {

/// Whether a cell of text holds such a column's value as JSON.
constexpr bool is_written_as_json(type_id type) noexcept { return is_nested(type) || type == type_id::json; }

/// The text of the cell in a row, or nothing for a null. It need last only until the next call.
using cell_reader = std::function<std::optional<std::string_view>(std::size_t row)>;

struct json_cell_rules {
    const value_syntax& syntax;
    std::span<const std::string> required; ///< The paths below the column at which a null is a bad value.
    bool refuses_unknown_keys = false;
};

/// Replaces a list, struct or json column of `batch` by a column made from cells that each hold a JSON value, as those
/// of a CSV file do. Returns the rows that hold no value of the column's type, or that break the rules. Those rows are
/// left null.
std::vector<std::size_t> fill_from_json_cells(batch_data& batch, std::size_t column, std::size_t rows,
                                              const cell_reader& cell, const json_cell_rules& rules,
                                              column_arena& arena);

} // namespace millrace::detail
