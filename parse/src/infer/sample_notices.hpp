#pragma once

#include "infer/hints.hpp"
#include "infer/observe_column.hpp"

namespace millrace::detail {

/// A notice about a sampled column, and the row that the notice points to.
struct sample_notice {
    std::size_t row = 0;
    std::string text;
};

/// Returns a notice if the column's format was inferred from its values alone, or if other options would parse it
/// better. The column must have been resolved.
std::optional<sample_notice> notice_for(column_cells& cells, const column_shape& column, const column_hints& hints);

/// Whether a longer sample could give the column a notice, or another format, although its rule fits every value.
/// notice_for() has found nothing in this sample.
bool may_need_longer_sample(column_cells& cells, const column_shape& column, const column_hints& hints);

} // namespace millrace::detail
