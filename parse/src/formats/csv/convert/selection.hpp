#pragma once

#include "formats/csv/convert/name_index.hpp"
#include "formats/csv/convert/table_plan.hpp"

namespace millrace::detail {

/// A column that is to be read, with all that the options say of it.
struct selected_column {
    column_plan column; ///< Its `field` is its place among the names.
    column_shape shape;
};

/// Applies the options that name columns. With `may_be_absent`, a name that is not in `index` is passed over, unless
/// it is `required`. Throws parse_error, at `where`, and usage_error.
std::vector<selected_column> select_columns(const name_index& index, const table_options& options, bool may_be_absent,
                                            place where, const reporter& report);

/// The list or struct in `given` that `path` leads into, or null.
const field* nested_column_of(std::string_view path, const schema& given) noexcept;

} // namespace millrace::detail
