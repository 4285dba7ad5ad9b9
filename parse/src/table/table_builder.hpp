#pragma once

#include "memory/column_arena.hpp"
#include "table/column_builder.hpp"

namespace millrace::detail {

/// Makes batches of one schema from values whose number and size are not known beforehand.
/// Its scratch memory is kept from one batch to the next.
class table_builder {
public:
    /// Throws usage_error if a field's children do not suit its type.
    explicit table_builder(std::shared_ptr<const schema> described);

    [[nodiscard]] const std::shared_ptr<const schema>& described() const noexcept { return described_; }
    [[nodiscard]] std::span<column_builder> columns() noexcept { return columns_; }

    /// Keeps at most `rows` rows in each column.
    void truncate(std::size_t rows) noexcept;

    /// Copies `rows` rows into one piece of the arena, with nulls where a column lags, and starts afresh.
    std::shared_ptr<batch_data> finish(std::size_t rows, column_arena& arena);

private:
    struct extent;
    static void complete(std::span<column_builder> columns, std::size_t rows, extent& total);
    static void code_categories(column_builder& texts, extent& total);
    static column copy_out(const column_builder& from, char*& memory, batch_data& batch, extent& total);

    std::shared_ptr<const schema> described_;
    std::vector<column_builder> columns_;
};

} // namespace millrace::detail
