#include "formats/csv/layout/top_row.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <ranges>
#include <unordered_set>

namespace millrace::detail {
namespace {

auto first_rows_of(row_span rows) { return std::views::iota(rows.begin, std::min(rows.end, rows.begin + 32)); }

enum class label_run : std::uint8_t { none, steps, years };

/// Whether the numbers of a row are years in order, ascend in even steps, or ascend over many columns. Ascending ISO
/// dates count as steps.
label_run run_of_labels(sample& records, std::size_t row) {
    std::vector<double> numbers;
    std::vector<std::string> dates;
    for (std::size_t field = 0; field < records.width(row); ++field) {
        const std::string_view text = records.cell(row, field).text;
        if (kind_of_cell(text) == cell_kind::date) dates.emplace_back(text);
        if (kind_of_cell(text) == cell_kind::number) numbers.push_back(parse_as<double>(text).value_or(0));
    }
    const auto ascends = [](const auto& all) {
        return std::ranges::adjacent_find(all, std::greater_equal{}) == all.end();
    };
    if (numbers.empty()) return dates.size() > 2 && ascends(dates) ? label_run::steps : label_run::none;
    const auto is_year = [](double number) {
        return number >= 1800 && number <= 2100 && number == static_cast<int>(number);
    };
    if (numbers.size() > 1 && std::ranges::all_of(numbers, is_year) &&
        (ascends(numbers) || ascends(numbers | std::views::reverse)))
        return label_run::years;
    if (numbers.size() < 3 || !ascends(numbers)) return label_run::none;
    const auto is_uneven = [&](double one, double next) { return next - one != numbers[1] - numbers[0]; };
    return numbers.size() > 4 || std::ranges::adjacent_find(numbers, is_uneven) == numbers.end() ? label_run::steps
                                                                                                 : label_run::none;
}

/// In a table of words, a row is data if most of its cells occur again in their columns.
bool has_recurring_cells(sample& records, std::size_t top, row_span rows) {
    std::size_t recurring = 0;
    for (std::size_t field = 0; field < records.width(top) && 2 * (field - recurring) < records.width(top); ++field) {
        const std::string text{records.cell(top, field).text};
        const auto repeats = [&](std::size_t row) {
            return records.cell(row, field).text == text && !records.raw(row).ends_with(records.raw(top));
        };
        recurring += !text.empty() && std::ranges::any_of(first_rows_of(rows), repeats) ? 1 : 0;
    }
    return recurring > 2 && 2 * recurring > records.width(top);
}

/// Whether a word for null, such as NA, stands above a column of values. Na is more likely the name of sodium.
bool has_null_above_values(sample& records, std::size_t top, row_span rows) {
    return std::ranges::any_of(std::views::iota(std::size_t{0}, records.width(top)), [&](std::size_t field) {
        return records.kind(top, field) == cell_kind::missing && records.is_filled(top, field) &&
               records.cell(top, field).text != "Na" && is_value(kind_of_column(records, rows, field));
    });
}

/// Whether the comma after this field may lie inside one value, as in 2,5 or 1,200.50 or an unquoted Doe, Jane.
bool may_be_split_after(sample& records, std::size_t row, std::size_t field) {
    if (records.written(row, field + 1).starts_with(' ')) return true;
    const auto is_whole = [](std::string_view text) {
        return !text.empty() && text.find_first_not_of("0123456789+-") == text.npos;
    };
    const std::string_view right = records.written(row, field + 1);
    return is_whole(records.written(row, field)) && (is_whole(right) || right.find('.') == 3);
}

} // namespace

cell_kind kind_of_column(sample& records, row_span rows, std::size_t field, std::size_t least_percent) {
    std::array<std::size_t, 4> counts{};
    auto& [missing, words, numbers, dates] = counts;
    for (const std::size_t row : first_rows_of(rows)) {
        ++counts[static_cast<std::size_t>(records.kind(row, field))];
        if (words == 0 && numbers + dates == 4) break;
        if (100 * words > (100 - least_percent) * first_rows_of(rows).size()) return cell_kind::word;
    }
    if (numbers + dates == 0 && words == 0) return cell_kind::missing;
    if (100 * (numbers + dates) < least_percent * (numbers + dates + words)) return cell_kind::word;
    return dates > numbers ? cell_kind::date : cell_kind::number;
}

top_row judge_top_row(sample& records, std::size_t top, row_span rows) {
    const bool is_alone = rows.begin == rows.end;
    std::size_t fitting = 0;
    std::size_t clashing = 0;
    for (std::size_t field = 0; field < records.width(top); ++field) {
        const cell_kind kind = records.kind(top, field);
        if (!is_value(kind)) continue;
        const cell_kind below = is_alone ? kind : kind_of_column(records, rows, field, 50);
        const bool is_quoted_alone =
            !is_alone && records.cell(top, field).quoted && !records.cell(rows.begin, field).quoted;
        if (is_value(below)) ++(below == kind && !is_quoted_alone ? fitting : clashing);
    }
    for (std::size_t field = 0; field < records.width(top) && 3 * clashing <= fitting; ++field) {
        if (records.kind(top, field) == cell_kind::word && is_value(kind_of_column(records, rows, field))) ++clashing;
    }
    if (3 * clashing > fitting) return top_row::evident;
    const label_run run = run_of_labels(records, top);
    if (fitting == 0 && run != label_run::years) {
        const bool is_data = has_null_above_values(records, top, rows) || has_recurring_cells(records, top, rows);
        return is_data ? top_row::data : top_row::untold;
    }

    const auto has_run = [&](std::size_t row) { return run_of_labels(records, row) == run; };
    if (run != label_run::none &&
        2 * std::ranges::count_if(first_rows_of(rows), has_run) <= std::ssize(first_rows_of(rows)))
        return run == label_run::years ? top_row::evident : top_row::numbers;
    // pandas writes the header of a series as ",0".
    const bool lacks_corner =
        !is_alone && records.width(top) == 2 && !records.is_filled(top, 0) && records.is_filled(rows.begin, 0);
    return clashing != 0 && run != label_run::none ? top_row::evident : lacks_corner ? top_row::numbers : top_row::data;
}

bool may_be_one_value(sample& records, std::size_t row) {
    const auto is_joined = [&](std::size_t field) {
        const std::string_view right = records.written(row, field + 1);
        return may_be_split_after(records, row, field) &&
               (records.width(row) == 2 || right.starts_with(' ') || right.substr(0, right.find('.')).size() == 3);
    };
    return records.grammar().delimiter == ',' && records.width(row) > 1 &&
           std::ranges::all_of(std::views::iota(std::size_t{0}, records.width(row) - 1), is_joined);
}

bool has_row_names(sample& records, row_span rows) {
    const std::size_t top = rows.begin - 1;
    const std::size_t width = records.width(top) + 1;
    std::unordered_set<std::string> names;
    std::size_t full_rows = 0;
    bool is_quoted_as_by_r = records.count_cells(top, [](cell_text cell) { return cell.quoted; }) == width - 1;
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
        const cell_text name = records.cell(row, 0);
        is_quoted_as_by_r = is_quoted_as_by_r && name.quoted;
        if (records.width(row) != width || name.text.empty() || !names.emplace(name.text).second) return false;
        full_rows += records.is_filled(row, width - 1) ? 1 : 0;
    }
    if (full_rows == 0 || records.follows_gap(rows.begin)) return false;
    if (is_quoted_as_by_r) return width > 2 || records.values(rows.begin) != 0;
    for (std::size_t field = 0; field + 1 < width && records.grammar().delimiter == ','; ++field) {
        const auto is_split = [&](std::size_t row) { return may_be_split_after(records, row, field); };
        if (std::ranges::all_of(first_rows_of(rows), is_split)) return false;
    }
    return names.size() > 1 && 2 * full_rows > names.size() && width > 2 && records.values(rows.begin) != 0 &&
           records.values(top) == 0 && records.filled(top) == width - 1;
}

} // namespace millrace::detail
