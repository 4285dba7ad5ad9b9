#pragma once

#include "formats/csv/convert/chosen_rows.hpp"
#include "formats/logs/log_table.hpp"

#include <unordered_set>

namespace millrace::detail {

/// Where files were joined, a line may start with a byte order mark.
constexpr std::string_view without_joined_mark(std::string_view line) noexcept {
    return line.substr(line.starts_with(table_outline::mark_of_joined_file) ? table_outline::mark_of_joined_file.size()
                                                                            : 0);
}

/// Cuts the lines of a block into rows of cells, and keeps the faults of the other lines as rejects.
class log_rows final : public chosen_rows {
public:
    /// The arguments must outlive this object.
    log_rows(block& lines, const log_table& table, const text_rules& rules);

    [[nodiscard]] const indexed_text& cells() const noexcept override { return cells_.text(); }
    [[nodiscard]] const csv_grammar& cell_grammar() const noexcept override { return table_.cell_grammar; }
    place place_of(std::size_t row, std::size_t field) noexcept override;

    /// Returns one finding for each key that has no column yet, placed at the key's first row.
    [[nodiscard]] std::vector<finding> take_findings() noexcept override { return std::move(new_keys_); }
    void add_notes(decoded_block& out, column_arena& arena) override;

private:
    /// Cuts one line into cells, and returns whether the line is a row.
    bool cut(std::uint32_t record, std::string_view line);
    bool take_other_keys(std::uint32_t record);
    void refuse_line(std::uint32_t record, const line_fault& fault);
    place place_at(const char* byte) noexcept;
    void mark_present_keys(batch_data& batch, column_arena& arena) const;

    const log_table& table_;
    line_cells cells_;
    logfmt_cutter pairs_;
    bool has_ended_ = false;
    std::vector<finding> new_keys_;
    std::unordered_set<std::string_view> new_key_names_;
    /// The first repeated key, and its record.
    std::optional<std::pair<std::uint32_t, std::string_view>> repeated_key_;
};

} // namespace millrace::detail
