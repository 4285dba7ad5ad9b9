#pragma once

#include "formats/csv/convert/table_plan.hpp"
#include "formats/csv/layout/cell_kind.hpp"
#include "formats/csv/scan/stitcher.hpp"
#include "formats/preview.hpp"

namespace millrace::detail {

/// The whole records of a prefix, split by the same code as the rest of the input.
struct split_prefix {
    split_prefix(const text_prefix& prefix, const text_rules& rules);

    block records;
    bool whole = false; ///< No more records can follow.
};

/// The records of a prefix as rows of cells, without blank records, comments and repeats of the header.
class sample {
public:
    sample(const text_prefix& prefix, const text_rules& rules, value_syntax syntax = {});

    [[nodiscard]] std::size_t size() const noexcept { return rows_.size(); }
    [[nodiscard]] std::size_t width(std::size_t row) const noexcept { return rows_[row].count; }
    [[nodiscard]] std::string_view raw(std::size_t row) const noexcept {
        return block_.raw(rows_[row].first, rows_[row].count);
    }
    /// A field that the row has, as it is written.
    [[nodiscard]] std::string_view written(std::size_t row, std::size_t field) const noexcept {
        return block_.raw(rows_[row].first + field);
    }
    /// Returns all the records, including the blank records.
    [[nodiscard]] block& records() noexcept { return block_; }
    [[nodiscard]] bool is_whole_input() const noexcept { return whole_; }
    /// True only in the obvious case: commas separate the cells, and no cell is quoted.
    [[nodiscard]] bool has_no_comma_in_cells() const noexcept {
        return rules_.grammar.is_simple() && rules_.grammar.delimiter == ',' &&
               (block_.text.progress().seen & seen::quotes) == 0;
    }
    [[nodiscard]] const text_rules& rules() const noexcept { return rules_; }
    [[nodiscard]] const csv_grammar& grammar() const noexcept { return rules_.grammar; }
    [[nodiscard]] const value_syntax& syntax() const noexcept { return syntax_; }
    [[nodiscard]] const reporter& report() const noexcept { return rules_.report; }

    /// The bytes that were split into records, blank ones and comments included.
    [[nodiscard]] std::size_t covered_bytes() const noexcept { return block_.text.size(); }
    [[nodiscard]] std::size_t blank_rows() const noexcept {
        return block_.empty_lines() + block_.records().size() - rows_.size();
    }
    [[nodiscard]] const std::exception_ptr& failure() const noexcept { return block_.failure; }

    /// The result is valid until the next call. A field that the row lacks is null.
    cell_text cell(std::size_t row, std::size_t field);
    /// Whether a field that the row has holds any text.
    bool is_filled(std::size_t row, std::size_t field) {
        const std::string_view stored = block_.cell(rows_[row].first + field);
        return !stored.empty() && (static_cast<unsigned char>(stored.front()) > '"' || !cell(row, field).text.empty());
    }

    cell_kind kind(std::size_t row, std::size_t field) { return kind_of_cell(cell(row, field).text); }
    /// Returns a row's cells for use as names: without the blanks around them, even inside quotes.
    std::vector<std::string> cells(std::size_t row);

    template <std::predicate<cell_text> Test>
    std::size_t count_cells(std::size_t row, Test test) {
        std::size_t count = 0;
        for (std::size_t field = 0; field < width(row); ++field) count += test(cell(row, field)) ? 1 : 0;
        return count;
    }
    std::size_t filled(std::size_t row) {
        return count_cells(row, [](cell_text each) { return !each.text.empty(); });
    }
    std::size_t values(std::size_t row) {
        return count_cells(row, [](cell_text each) { return is_value(kind_of_cell(each.text)); });
    }
    /// Counts a row's fields up to the last field that holds any text, looking only at the first `most` fields.
    std::size_t reach(std::size_t row, std::size_t most = unlimited);
    /// How many rows at the end of the input look like a footer.
    [[nodiscard]] std::size_t footer(const table_outline& table) const;

    /// One field of up to a tile of rows, for a kernel. It uses `entries`. Nothing if a row lacks the field.
    [[nodiscard]] std::optional<detail::cells> tile(std::span<const std::size_t> rows, std::uint32_t field,
                                                    std::span<std::uint32_t, tile_rows> entries) const noexcept;

    place start_of(std::size_t row) noexcept { return block_.locate(block_.field_begin(rows_[row].first)); }
    place end_of(std::size_t row) noexcept {
        return block_.locate(block_.text.ends()[rows_[row].first + rows_[row].count - 1]);
    }
    /// Whether an empty line, a blank record or a comment stands just above this row.
    [[nodiscard]] bool follows_gap(std::size_t row) const noexcept;
    /// Returns the row's fault, if it has a misplaced quote or invalid text.
    std::optional<parse_error> fault(std::size_t row);

private:
    text_rules rules_;
    value_syntax syntax_;
    block block_;
    std::vector<record_span> rows_;
    bool whole_ = false;
    std::string scratch_;
};

} // namespace millrace::detail
