#pragma once

#include "formats/csv/layout/sample.hpp"

namespace millrace::detail {

/// Whether the first row is a header that lacks the cell above a first column of row names, as R's
/// write.table leaves it. Throws a parse_error if the rows could as well hold a delimiter too many.
bool lacks_cell_for_row_names(sample& records);

} // namespace millrace::detail
