#pragma once

#include "formats/csv/table_plan.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// Converts a verified block. A fault that ends the read becomes the block's failure, and the batch
/// has the rows before it.
decoded_block convert(block& records, const table_plan& plan, const text_rules& rules, column_arena& arena);

/// Whether a record holds nothing but separators and blanks.
bool is_blank_record(std::string_view raw, const dialect& grammar) noexcept;

} // namespace millrace::detail
