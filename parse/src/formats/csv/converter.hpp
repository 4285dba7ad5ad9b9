#pragma once

#include "formats/csv/table_plan.hpp"
#include "memory/column_arena.hpp"
#include "table/batch_data.hpp"

namespace millrace::detail {

/// A value that needs a wider type than its column's inferred one.
struct widening {
    std::size_t row = 0;
    std::size_t column = 0;
    type_id type = type_id::string;
    place where;
    std::string text;
};

/// What a block became. Rows are counted within the batch.
struct converted_block {
    std::shared_ptr<batch_data> batch;
    std::vector<std::size_t> reject_rows; ///< For each reject: how many rows come before it.
    std::vector<widening> widenings;      ///< In file order. If there are any, the batch is not to be used.
    std::size_t blank_rows = 0;
};

/// Converts a verified block. A fault that ends the read becomes the block's failure, and the batch
/// has the rows before it.
converted_block convert(block& records, const table_plan& plan, const text_rules& rules, column_arena& arena);

/// Whether a record holds nothing but separators and blanks.
bool is_blank_record(std::string_view raw, const dialect& grammar) noexcept;

} // namespace millrace::detail
