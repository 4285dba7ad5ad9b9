#pragma once

#include "flow/read/partitions.hpp"

#include <list>

namespace millrace::detail {

/// Makes columns of nulls for a batch, which keeps the memory that they share.
class null_columns {
public:
    null_columns(std::size_t rows, batch_data& batch, column_arena* arena = nullptr) noexcept
        : rows_{rows}, batch_{batch}, arena_{arena} {}

    /// `described` must outlive the batch.
    column_layout of(const field& described) { return of(described, rows_); }

private:
    column_layout of(const field& described, std::size_t rows);

    std::size_t rows_;
    batch_data& batch_;
    column_arena* arena_;
    char* zeros_ = nullptr;
    std::shared_ptr<std::list<std::vector<column>>> children_;
};

/// The columns of the whole table: those that are known, in the order that `columns` asks for, and the path column.
/// Throws usage_error if the path column has the name of another column.
std::shared_ptr<const schema> whole_schema(const table_shape& known, const table_options& options,
                                           const reporter& report);

/// Turns the batches of one input into batches of the whole table, without copying a value: it puts the columns in
/// order, adds nulls for the columns that the input lacks, and adds the partitions and the path column.
class arrangement {
public:
    arrangement(const schema& own, std::shared_ptr<const schema> whole, const std::string& path_column,
                std::vector<partition_column> partitions = {});

    /// Returns the most bytes that apply() adds for each byte of text.
    [[nodiscard]] std::size_t growth(std::string_view path) const noexcept;

    void apply(batch_data& batch, std::string_view path, column_arena& arena) const;

private:
    static constexpr std::size_t absent = ~std::size_t{0};
    static constexpr std::size_t of_path = absent - 1;

    std::shared_ptr<const schema> whole_;
    std::vector<std::size_t> origins_; ///< For each column of the table: its place in the input's batches.
    std::vector<partition_column> partitions_;
    bool has_absent_ = false;
    bool has_path_ = false;
};

} // namespace millrace::detail
