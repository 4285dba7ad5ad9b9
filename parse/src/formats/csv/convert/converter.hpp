#pragma once

#include "formats/csv/convert/row_chooser.hpp"

namespace millrace::detail {

/// Converts a verified block. A fault that ends the read becomes the block's failure, and the batch
/// has the rows before it.
decoded_block convert(block& records, const table_plan& plan, const row_rules& shape, const text_rules& rules,
                      column_arena& arena);

/// Converts as convert() does, for rows that any chosen_rows has picked.
decoded_block convert_rows(std::shared_ptr<chosen_rows> chosen, column_arena& arena);

} // namespace millrace::detail
