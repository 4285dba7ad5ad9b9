#pragma once

#include "command_input.hpp"

#include <millrace/parse/table/statistics.hpp>

namespace millrace::cli {

/// What one block adds to a summary. Workers make these in parallel, and they are merged in order.
struct block_summary {
    batch rows; ///< For its rejects. In the total it is the first batch, for its schema.
    statistics figures;
};

/// Reads all the rows, with the types that hold for all of them.
block_summary summarise(command_input& input, bool with_figures);

} // namespace millrace::cli
