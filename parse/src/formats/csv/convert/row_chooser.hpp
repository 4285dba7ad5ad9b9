#pragma once

#include "formats/csv/convert/chosen_rows.hpp"
#include "formats/csv/layout/footer.hpp"

namespace millrace::detail {

/// What a table's plan says of whole rows, besides their width.
struct row_rules {
    std::size_t reach = 0;    ///< The number of fields up to the last selected field.
    std::string width_source; ///< For messages: "the header on line 3".
    bool keeps_empty_rows = false;
};

/// Picks the records of a block that become rows, and keeps the faults of the others as rejects.
class row_chooser final : public chosen_rows {
public:
    /// Leaves out blank records and those of the wrong shape, and pads short ones.
    row_chooser(block& records, const table_plan& plan, const row_rules& shape, const text_rules& rules);

    [[nodiscard]] const indexed_text& cells() const noexcept override { return block_.cells(); }
    [[nodiscard]] const csv_grammar& cell_grammar() const noexcept override { return rules_.grammar; }
    place place_of(std::size_t row, std::size_t field) noexcept override;
    bool refuse_value(std::size_t row, const parse_error& fault) override;
    void add_notes(decoded_block& out, column_arena& arena) override;

private:
    enum class verdict : std::uint8_t { row, no_row, stop };

    void choose();
    verdict examine(std::uint32_t record);
    std::optional<parse_error> find_shape_fault(std::uint32_t record);
    [[nodiscard]] bool is_in_footer(std::uint32_t record) const noexcept;
    [[nodiscard]] std::string advice_about_footer() const;
    void pad_short_rows();

    const row_rules& shape_;
    std::size_t short_rows_ = 0;
    std::optional<std::uint32_t> repeated_header_; ///< The first record that repeats the header.
    footer_run footer_;
    std::string scratch_;
};

} // namespace millrace::detail
