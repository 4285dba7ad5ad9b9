#pragma once

#include "formats/csv/convert/table_plan.hpp"
#include "memory/column_arena.hpp"
#include "table/batch_data.hpp"
#include "table/category_coder.hpp"
#include "values/kernels/kernels.hpp"

namespace millrace::detail {

/// Fills the columns of one batch from rows of the right shape. It goes tile by tile, so the text
/// stays in the first-level cache while each column takes its turn, with one kernel call a column.
class column_writer {
public:
    struct misfit {
        std::size_t row;
        std::size_t column;
    };

    /// `rows` has the index entry of each row's first field.
    column_writer(const table_plan& plan, const csv_grammar& grammar, const indexed_text& text,
                  std::span<const std::uint32_t> rows);

    /// Makes the batch. A cell that does not fit becomes null and is added to `misfits`. An inferred
    /// column is left unwritten after the tile of its first misfit, since it will be decoded again.
    std::shared_ptr<batch_data> write(column_arena& arena, std::vector<misfit>& misfits);

private:
    void lay_out(batch_data& batch, column_arena& arena) const;
    [[nodiscard]] std::size_t text_bytes(std::uint32_t field) const noexcept;
    cell_text cell(const cells& tile, std::size_t row);
    std::uint64_t write_values(const cells& tile, std::size_t column, const column_layout& out, std::size_t first_row);
    void write_strings(const cells& tile, const column_layout& out, std::size_t first_row);
    void write_codes(const cells& tile, std::size_t column, const column_layout& out, std::size_t first_row);
    void add_categories(batch_data& batch, column_arena& arena) const;
    /// Writes a list, struct or json column. It goes through all the rows at once, not tile by tile.
    void write_json(batch_data& batch, std::size_t column, column_arena& arena, std::vector<misfit>& misfits);

    const table_plan& plan_;
    const csv_grammar& grammar_;
    const indexed_text& text_;
    std::span<const std::uint32_t> rows_;
    const kernel_set& kernels_ = active_kernels();
    string_rules string_rules_;
    std::vector<column_kernel> value_kernels_;
    std::vector<std::unique_ptr<category_coder>> coders_; ///< By column. Null except for a category.
    std::string scratch_;
    std::string padded_;
};

} // namespace millrace::detail
