#include "flow/rows/refusals.hpp"

#include "table/rejects.hpp"

#include <numeric>

namespace millrace::detail {
namespace {

struct placed_reject {
    reject said;
    std::size_t rows_before;
};

/// The values inside one cell of CSV share its offset.
void sort_in_file_order(std::vector<placed_reject>& rejects) {
    std::ranges::sort(rejects, {},
                      [](const placed_reject& each) { return std::tie(each.said.offset, each.said.message); });
}

/// Returns the rejects for the misfits of one row, in file order.
std::vector<placed_reject> rejects_of_row(std::span<member_misfit> misfits, const decoded_block& decoded) {
    std::vector<placed_reject> made;
    // Finding a value takes time in proportion to its record's length, so the number of listed values is bounded.
    for (member_misfit& each : misfits.first(std::min(misfits.size(), most_record_copies))) {
        const value_address value{
            each.row, std::get<std::string>(each.steps.back()), {each.steps.rbegin() + 1, each.steps.rend()}};
        made.push_back({decoded.reject_value(value, each.what), each.row});
    }
    sort_in_file_order(made);
    for (std::size_t index = 0; index < made.size(); ++index) {
        if (!reject_has_record(index + 1, made[index].said.raw.size())) made[index].said.raw = std::string{};
    }
    return made;
}

/// Merges `added` into the block's rejects, and counts every row number again without the rows that are left out.
void merge_rejects(std::vector<placed_reject> added, std::span<const std::size_t> left_out, decoded_block& decoded) {
    std::vector<reject>& rejects = decoded.batch->rejects;
    // A value that the decoder has refused and made null is not refused a second time for being null.
    std::erase_if(added, [&](const placed_reject& each) {
        return std::ranges::binary_search(rejects, each.said.offset, {}, &reject::offset);
    });
    for (std::size_t index = 0; index < rejects.size(); ++index)
        added.push_back({std::move(rejects[index]), decoded.reject_rows[index]});
    sort_in_file_order(added);

    const auto renumbered = [&](std::size_t row) {
        return row - static_cast<std::size_t>(std::ranges::lower_bound(left_out, row) - left_out.begin());
    };
    rejects.clear();
    decoded.reject_rows.clear();
    for (placed_reject& each : added) {
        rejects.push_back(std::move(each.said));
        decoded.reject_rows.push_back(renumbered(each.rows_before));
    }
    for (decoded_block::remark& each : decoded.remarks) each.row = renumbered(each.row);
}

std::exception_ptr failure_from(const reject& bad) {
    return std::make_exception_ptr(
        parse_error{bad.message, bad.kind, bad.line, bad.field, bad.offset, std::make_shared<std::string>(bad.path)});
}

} // namespace

std::vector<std::size_t> refuse_misfits(std::vector<member_misfit> misfits, on_error policy, decoded_block& decoded,
                                        text_block& text) {
    // Within a row, the misfits that cost the row come first.
    std::ranges::sort(misfits, {},
                      [](const member_misfit& each) { return std::tie(each.row, each.is_made_null, each.steps); });
    std::vector<std::size_t> left_out;
    std::vector<placed_reject> added;
    for (auto first = misfits.begin(); first != misfits.end();) {
        const std::size_t row = first->row;
        const auto end = std::find_if(first, misfits.end(), [&](const member_misfit& each) { return each.row != row; });
        std::vector<placed_reject> of_row = rejects_of_row({first, end}, decoded);
        if (policy == on_error::fail) {
            text.failure = failure_from(of_row.front().said);
            left_out.resize(decoded.batch->rows - row);
            std::iota(left_out.begin(), left_out.end(), row);
            return left_out;
        }
        if (policy == on_error::skip || !first->is_made_null) left_out.push_back(row);
        std::move(of_row.begin(), policy == on_error::skip ? of_row.begin() + 1 : of_row.end(),
                  std::back_inserter(added));
        first = end;
    }
    merge_rejects(std::move(added), left_out, decoded);
    return left_out;
}

} // namespace millrace::detail
