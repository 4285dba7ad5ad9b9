#include "formats/csv/layout/row_names.hpp"

#include "formats/csv/layout/title.hpp"
#include "text/ascii.hpp"

#include <unordered_set>

namespace millrace::detail {
namespace {

constexpr std::size_t rows_for_row_names = 128;

class row_name_finder {
public:
    explicit row_name_finder(sample& records)
        : records_{records}, rows_{std::min(records.size(), rows_for_row_names)}, width_{records.width(0) + 1} {}

    bool find() {
        if (rows_ < 2 || records_.follows_gap(1) || !has_shape_of_named_rows()) return false;
        // The second row may instead be the header, under a title.
        const bool starts_with_values = any_cell(1, [&](cell_text cell) { return looks_typed(cell, records_); });
        if (is_quoted_as_by_r()) return starts_with_values || (width_ > 2 && !has_typed_cell_below(1));
        const auto is_no_name = [&](cell_text cell) { return cell.text.empty() || looks_typed(cell, records_); };
        if (!starts_with_values || rows_ < 3 || width_ == 2 || any_cell(0, is_no_name)) return false;
        for (std::size_t field = 0; field + 1 < width_ && records_.grammar().delimiter == ','; ++field) {
            if (may_be_split_after(field)) refuse();
        }
        return true;
    }

private:
    template <class Test>
    bool any_cell(std::size_t row, Test test) {
        for (std::size_t field = 0; field < records_.width(row); ++field) {
            if (test(records_.cell(row, field))) return true;
        }
        return false;
    }

    /// Every row is one cell wider, and most not just by a delimiter at their end. Their first cells all differ.
    bool has_shape_of_named_rows() {
        std::unordered_set<std::string> names;
        std::size_t full_rows = 0;
        for (std::size_t row = 1; row < rows_; ++row) {
            if (records_.width(row) != width_) return false;
            const std::string_view name = records_.cell(row, 0).text;
            if (name.empty() || !names.emplace(name).second) return false;
            full_rows += records_.is_filled(row, width_ - 1) ? 1 : 0;
        }
        return 2 * full_rows >= rows_ || (full_rows != 0 && is_quoted_as_by_r());
    }

    bool is_quoted_as_by_r() {
        for (std::size_t row = 1; row < rows_; ++row) {
            if (!records_.cell(row, 0).quoted) return false;
        }
        return !any_cell(0, [](cell_text cell) { return !cell.quoted; });
    }

    bool has_typed_cell_below(std::size_t row) {
        while (++row < rows_) {
            if (any_cell(row, [&](cell_text cell) { return looks_typed(cell, records_); })) return true;
        }
        return false;
    }

    /// As in 2,5 or 1,200.50 or "Doe, Jane" without its quotes.
    bool may_be_split_after(std::size_t field) {
        for (std::size_t row = 1; row < rows_; ++row) {
            const std::string left{records_.cell(row, field).text};
            std::string_view right = records_.cell(row, field + 1).text;
            const std::size_t digits = take_digits(right).size();
            const std::size_t point = left.rfind('.');
            const bool left_is_whole = !left.empty() && is_digit(left.back()) &&
                                       left.find_first_not_of("0123456789+-.") == std::string::npos &&
                                       (point == std::string::npos || left.size() - point == 4);
            const bool is_number = left_is_whole && digits != 0 && (right.empty() || digits == 3);
            const bool is_phrase = records_.written(row, field + 1).starts_with(' ') &&
                                   records_.raw(0).find(", ") == std::string_view::npos;
            if (!is_number && !is_phrase) return false;
        }
        return true;
    }

    [[noreturn]] void refuse() {
        const reporter& report = records_.report();
        const std::uint64_t header_line = records_.start_of(0).line;
        throw report.error(fault_kind::field_count, records_.start_of(1),
                           concat("the row ", in_quotes(records_.raw(1)), " has ", width_,
                                  " fields, but the header on line ", header_line, " has ", width_ - 1,
                                  "; quote values that hold a comma or, if the header lacks a name, ",
                                  report.set("skip_rows", concat(header_line)), " and ", report.disable("header")));
    }

    sample& records_;
    std::size_t rows_;
    std::size_t width_; ///< Of the rows.
};

} // namespace

bool lacks_cell_for_row_names(sample& records) { return row_name_finder{records}.find(); }

} // namespace millrace::detail
