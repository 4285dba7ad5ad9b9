#pragma once

#include "formats/csv/sample.hpp"

#include <span>

namespace millrace::detail {

/// The rows of a sample that say something about types.
struct sample_rows {
    sample& records;
    std::span<const std::size_t> rows;
};

/// Sets the narrowest type that holds every sampled value of the column without loss: bool, int64,
/// float64, date, timestamp, or else string. `shared_format` is tried before ISO 8601, unless the
/// column has a format of its own.
void infer_type(sample_rows from, const std::string& shared_format, column_plan& column);

/// For a column whose type is given: takes `shared_format`, unless the values are ISO 8601.
void choose_time_format(sample_rows from, const std::string& shared_format, column_plan& column);

/// A notice for an inferred column that other options would read better. Empty if there is none.
std::string notice_for(sample_rows from, const column_plan& column, std::string_view name);

} // namespace millrace::detail
