#include "formats/csv/layout/title.hpp"

#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t rows_examined = 128;

class title_finder {
public:
    explicit title_finder(sample& records) : records_{records}, rows_(std::min(records.size(), rows_examined)) {
        std::vector<std::size_t> reaches;
        reaches.reserve(rows_.size());
        for (std::size_t row = 0; row < rows_.size(); ++row) {
            for (std::size_t field = 0; field < records.width(row); ++field) {
                if (!records.is_filled(row, field)) continue;
                ++rows_[row].filled;
                rows_[row].reach = field + 1;
            }
            reaches.push_back(rows_[row].reach);
        }
        // What a quarter of the rows attain: neither sparse rows nor a few long ones move it.
        std::ranges::sort(reaches);
        reach_ = reaches[reaches.size() - 1 - (reaches.size() + 2) / 4];
    }

    std::size_t find() {
        const std::size_t first_full = find_row([&](std::size_t row) { return is_full(row); });
        if (first_full == 0) return refuse_details_above_table();
        if (first_full == rows_.size()) return 0;
        // Below sparse rows, a row of names is better than an earlier full one that holds values.
        const std::size_t header = find_row([&](std::size_t row) {
            return is_full(row) && (records_.follows_gap(row) || row == first_full) && is_all_names(row);
        });
        if (header == rows_.size() || (header != first_full && !has_typed_column(header))) {
            // The names may be years. One field above a wider table cannot be its header anyway.
            if (records_.width(0) == 1 && reach_ > 2) refuse(first_full);
            return 0;
        }

        const bool typed = has_typed_column(header);
        const bool set_apart = records_.follows_gap(header);
        const std::size_t most_above = std::ranges::max(std::span{rows_}.first(header), {}, &shape::filled).filled;
        if (most_above <= 1 ? typed || set_apart
                            : typed && set_apart && most_above <= 2 && reach_ > 2 && header == first_full)
            return header;
        // A header with an unnamed last column.
        if (!typed && records_.width(0) >= reach_ && rows_[0].filled * 2 > reach_) return 0;
        refuse(header);
    }

    bool starts_with_names() { return rows_[0].filled == records_.width(0) && is_all_names(0) && has_typed_column(0); }

private:
    struct shape {
        std::size_t filled = 0; ///< Cells that are not empty.
        std::size_t reach = 0;  ///< The position of the last of them, from 1.
    };

    template <class Test>
    std::size_t find_row(Test test) {
        std::size_t row = 0;
        while (row < rows_.size() && !test(row)) ++row;
        return row;
    }

    [[nodiscard]] bool is_full(std::size_t row) const noexcept {
        return rows_[row].reach >= reach_ && rows_[row].filled * 2 >= rows_[row].reach &&
               (rows_[row].filled > 1 || reach_ <= 2);
    }

    bool is_all_names(std::size_t row) {
        for (std::size_t field = 0; field < rows_[row].reach; ++field) {
            if (looks_typed(records_.cell(row, field), records_)) return false;
        }
        return true;
    }

    /// Whether some named column has values below `header`, and nearly all of them are typed.
    bool has_typed_column(std::size_t header) {
        for (std::size_t field = 0; field < rows_[header].reach; ++field) {
            if (records_.cell(header, field).text.empty()) continue;
            std::size_t values = 0;
            std::size_t typed = 0;
            for (std::size_t row = header + 1; row < std::min(rows_.size(), header + 20); ++row) {
                const cell_text cell = records_.cell(row, field);
                values += cell.text.empty() ? 0 : 1;
                typed += looks_typed(cell, records_) ? 1 : 0;
            }
            if (values != 0 && typed * 10 >= values * 9) return true;
        }
        return false;
    }

    /// "Exported,2024-01-01" can be as wide as the table. A gap and then names above values give it away.
    std::size_t refuse_details_above_table() {
        const std::size_t after_gap = find_row([&](std::size_t row) { return row > 16 || records_.follows_gap(row); });
        if (after_gap <= 16 && after_gap < rows_.size() && rows_[after_gap].filled >= reach_ &&
            is_all_names(after_gap) && has_typed_column(after_gap))
            refuse(after_gap);
        return 0;
    }

    [[noreturn]] void refuse(std::size_t header) {
        const place first = records_.start_of(0);
        const std::uint64_t line = records_.start_of(header).line;
        const reporter& report = records_.report();
        throw report.error(fault_kind::header, first,
                           concat(in_quotes(records_.raw(0)), " (", count_of(rows_[0].filled, "field"),
                                  ") may be a title, with the header ", in_quotes(records_.raw(header)), " (",
                                  count_of(rows_[header].filled, "field"), ") on line ", line, "; if so, ",
                                  report.set("skip_rows", concat(line - 1)), "; if not, make it ", first.line - 1,
                                  " and check ", report.option("delimiter")));
    }

    sample& records_;
    std::vector<shape> rows_;
    std::size_t reach_ = 0;
};

} // namespace

// Digits with any punctuation count, so that a decimal comma or a day-first date does too.
bool looks_typed(cell_text cell, const sample& records) {
    cell = as_value(cell, records.grammar(), records.syntax(), true);
    if (cell.null) return false;
    if (std::ranges::any_of(cell.text, is_digit) &&
        cell.text.find_first_not_of("0123456789+-.,:/ ") == std::string_view::npos)
        return true;
    return std::ranges::any_of(std::array{type_id::boolean, type_id::float64, type_id::timestamp}, [&](type_id type) {
        return (type != type_id::float64 || std::ranges::any_of(cell.text, is_digit)) &&
               fits(cell.text, {type, true, {}}, records.syntax());
    });
}

bool has_names_above_values(sample& records) {
    return records.size() >= 2 && title_finder{records}.starts_with_names();
}

std::size_t find_header_row(sample& records) { return records.size() < 2 ? 0 : title_finder{records}.find(); }

} // namespace millrace::detail
