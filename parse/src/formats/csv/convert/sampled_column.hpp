#pragma once

#include "formats/csv/layout/sample.hpp"
#include "infer/observe_column.hpp"

namespace millrace::detail {

/// One field of those rows of a sample that say something about types.
class sampled_column final : public column_cells {
public:
    sampled_column(sample& records, std::span<const std::size_t> rows, std::uint32_t field) noexcept
        : records_{records}, rows_{rows}, field_{field} {}

    [[nodiscard]] std::size_t size() const noexcept override { return rows_.size(); }

    std::optional<std::string_view> value(std::size_t row) override {
        const cell_text read = as_value(records_.cell(rows_[row], field_), records_.grammar(), records_.syntax());
        return read.null ? std::nullopt : std::optional{read.text};
    }

    std::optional<cells> tile(std::size_t first, std::size_t count) override {
        return records_.tile(rows_.subspan(first, count), field_, entries_);
    }

private:
    sample& records_;
    std::span<const std::size_t> rows_;
    std::uint32_t field_;
    std::array<std::uint32_t, tile_rows> entries_{};
};

} // namespace millrace::detail
