#pragma once

#include "formats/csv/convert/table_plan.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// The records of a block that become rows, and the faults of the others. A derived class finds the rows' cells.
class chosen_rows {
public:
    chosen_rows(const chosen_rows&) = delete;
    chosen_rows& operator=(const chosen_rows&) = delete;
    virtual ~chosen_rows() = default;

    [[nodiscard]] const table_plan& plan() const noexcept { return plan_; }
    [[nodiscard]] const reporter& report() const noexcept { return rules_.report; }

    /// These give the text to take values from, and the grammar by which its cells are read.
    [[nodiscard]] virtual const indexed_text& cells() const noexcept = 0;
    [[nodiscard]] virtual const csv_grammar& cell_grammar() const noexcept = 0;

    /// The entry of each row's first field, in the index of the cells.
    [[nodiscard]] std::span<const std::uint32_t> rows() const noexcept { return rows_; }

    /// A field that the row lacks is placed at the row's end.
    virtual place place_of(std::size_t row, std::size_t field) noexcept = 0;

    /// Returns the findings about columns that the rows have and the plan lacks.
    [[nodiscard]] virtual std::vector<finding> take_findings() noexcept { return {}; }

    /// Records a bad value. Returns whether the fault ends the read, in which case only the earlier rows are kept.
    virtual bool refuse_value(std::size_t row, const parse_error& fault);

    /// `skipped` must be in ascending order.
    void leave_out(std::span<const std::size_t> skipped);

    /// Adds the rejects and the count of blank rows to a block whose batch has been made.
    void add_rejects(decoded_block& out);
    /// Adds the remarks, and whatever else only the format knows.
    virtual void add_notes(decoded_block& out, column_arena& arena) = 0;

    /// Makes the reject for one value. This function serves as a value_rejecter.
    reject reject_value(const value_address& value, std::string_view what);

protected:
    /// The arguments must outlive this object.
    chosen_rows(block& records, const table_plan& plan, const text_rules& rules) noexcept
        : block_{records}, plan_{plan}, rules_{rules}, blank_rows_{records.empty_lines()} {}

    [[nodiscard]] std::string_view raw(std::uint32_t record) const noexcept {
        return block_.raw(block_.records()[record].first, block_.records()[record].count);
    }
    [[nodiscard]] std::size_t rows_before(std::uint32_t record) const noexcept;
    /// Records a bad record, and returns whether the fault ends the read.
    bool refuse(std::uint32_t record, const parse_error& fault);
    void keep_rows(std::size_t count);

    block& block_;
    const table_plan& plan_;
    const text_rules& rules_;
    std::vector<std::uint32_t> rows_;
    std::vector<std::uint32_t> row_records_; ///< The record that each row came from.
    std::size_t blank_rows_;

private:
    struct refused {
        std::uint32_t record;
        reject said;
    };

    std::vector<refused> refused_;
};

/// Returns the most bytes of rejects that one byte of text can produce.
std::size_t reject_growth(const reporter& report) noexcept;

} // namespace millrace::detail
