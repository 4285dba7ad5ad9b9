#pragma once

#include "formats/format.hpp"

#include <millrace/io/detail/input.hpp>

namespace millrace::detail {

/// A folder such as year=2024 above a file, as Hive and Spark name it. It gives all of the file's rows one more value.
struct partition {
    std::string key;
    std::optional<std::string> value; ///< Unset for null.
};

/// Returns the partitions below the folder that the source names, from the top down. If a key is repeated, the lowest
/// folder counts. A column that `planned` takes from folder names is also looked for above the named folder. `planned`
/// may be null.
std::vector<partition> partitions_of(const input& stored, const table_shape* planned);

/// Adds a column for each partition to `own`. Where the input has such a column itself, the partition is dropped.
void add_partition_columns(std::vector<partition>& partitions, const table_shape& sampled, const table_options& options,
                           const value_syntax& syntax, table_shape& own);

/// A partition's value, converted by its column's rule.
class partition_column {
public:
    /// Throws parse_error if the value does not have the type that the column was given.
    partition_column(partition of, const column_shape& column, const value_syntax& syntax, const reporter& report);

    [[nodiscard]] const std::string& name() const noexcept { return (*described_)[0].name; }
    [[nodiscard]] std::size_t row_bytes() const noexcept { return sizeof slot_ + text_.value_or("").size(); }

    /// Returns a column that has the value in each row of `batch`. The batch owns the column's memory.
    column_layout repeat(batch_data& batch, column_arena& arena) const;

private:
    std::shared_ptr<const schema> described_;
    std::optional<std::string> text_;
    value_slot slot_{};
};

} // namespace millrace::detail
