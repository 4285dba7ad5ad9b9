#pragma once

#include "formats/csv/convert/table_plan.hpp"
#include "formats/csv/layout/footer.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// What a table's plan says of whole rows, besides their width.
struct row_rules {
    std::size_t reach = 0;    ///< The fields up to the last that is selected.
    std::string width_source; ///< For messages: "the header on line 3".
    bool keeps_empty_rows = false;
};

/// Picks the records of a block that become rows, and keeps the faults of the others as rejects.
class row_chooser {
public:
    /// Leaves out blank records and those of the wrong shape, and pads short ones.
    row_chooser(block& records, const table_plan& plan, const row_rules& shape, const text_rules& rules);

    /// The entry of each row's first field, in the index of the block's cells.
    [[nodiscard]] std::span<const std::uint32_t> rows() const noexcept { return rows_; }

    /// A field that the row lacks is at the row's end.
    place place_of(std::size_t row, std::size_t field) noexcept;

    /// Records a bad value. Says whether that ends the read, which leaves only the rows before it.
    bool refuse_value(std::size_t row, const parse_error& fault);

    /// `skipped` is in order.
    void leave_out(std::span<const std::size_t> skipped);

    /// Adds the rejects, the remarks, the count of blank rows and the means to reject more values. Call it last.
    void report_to(decoded_block& out);

private:
    struct refused {
        std::uint32_t record;
        reject said;
    };
    enum class verdict : std::uint8_t { row, no_row, stop };

    [[nodiscard]] std::string_view raw(std::uint32_t record) const noexcept;
    void choose();
    verdict examine(std::uint32_t record);
    std::optional<parse_error> find_shape_fault(std::uint32_t record);
    [[nodiscard]] bool is_in_footer(std::uint32_t record) const noexcept;
    [[nodiscard]] std::string advice_about_footer() const;
    bool refuse(std::uint32_t record, const parse_error& fault);
    void keep_rows(std::size_t count);
    void pad_short_rows();

    block& block_;
    const table_plan& plan_;
    const row_rules& shape_;
    const text_rules& rules_;
    std::vector<std::uint32_t> rows_;
    std::vector<std::uint32_t> row_records_; ///< The record that each row came from.
    std::size_t short_rows_ = 0;
    std::size_t blank_rows_ = 0;
    std::optional<std::uint32_t> repeated_header_; ///< The first record that repeats the header.
    footer_run footer_;
    std::vector<refused> refused_;
    std::string scratch_;
};

/// The most bytes of rejects that a byte of text can make.
std::size_t reject_growth(const reporter& report) noexcept;

} // namespace millrace::detail
