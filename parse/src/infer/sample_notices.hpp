#pragma once

#include "infer/hints.hpp"
#include "infer/observe_column.hpp"

namespace millrace::detail {

/// What there is to say of a sampled column, and the row that shows it.
struct sample_notice {
    std::size_t row = 0;
    std::string text;
};

/// For a column whose spelling only its values show, or that other options would read better. It has been resolved.
std::optional<sample_notice> notice_for(column_cells& cells, const column_shape& column, const column_hints& hints);

} // namespace millrace::detail
