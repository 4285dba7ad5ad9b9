#include "formats/csv/convert/chosen_rows.hpp"

#include "table/rejects.hpp"

namespace millrace::detail {

// A bad cell takes at least two bytes. Its reject is held twice while the rejects are sorted, and contains the input's
// name twice.
std::size_t reject_growth(const reporter& report) noexcept {
    constexpr std::size_t message_bytes = 200;
    return (2 * sizeof(reject) + message_bytes + 2 * report.input_name.size()) / 2 + most_record_copies;
}

std::size_t chosen_rows::rows_before(std::uint32_t record) const noexcept {
    return static_cast<std::size_t>(std::ranges::lower_bound(row_records_, record) - row_records_.begin());
}

bool chosen_rows::refuse(std::uint32_t record, const parse_error& fault) {
    if (plan_.policy == on_error::fail) {
        block_.fail_at(record, fault);
    } else {
        refused_.push_back({record, reject{fault, {}}});
    }
    return plan_.policy == on_error::fail;
}

bool chosen_rows::refuse_value(std::size_t row, const parse_error& fault) {
    if (!refuse(row_records_[row], fault)) return false;
    keep_rows(row);
    return true;
}

void chosen_rows::keep_rows(std::size_t count) {
    rows_.resize(count);
    row_records_.resize(count);
}

void chosen_rows::leave_out(std::span<const std::size_t> skipped) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (!skipped.empty() && skipped.front() == row) {
            skipped = skipped.subspan(1);
            continue;
        }
        rows_[count] = rows_[row];
        row_records_[count++] = row_records_[row];
    }
    keep_rows(count);
}

void chosen_rows::add_rejects(decoded_block& out) {
    out.blank_rows += blank_rows_;
    std::ranges::sort(refused_, {}, [](const refused& each) { return each.said.offset; });
    out.batch->rejects.reserve(refused_.size());
    for (std::size_t index = 0, copies = 0; index < refused_.size(); ++index) {
        refused& each = refused_[index];
        const std::string_view text = raw(each.record);
        copies = index != 0 && refused_[index - 1].record == each.record ? copies + 1 : 1;
        if (reject_has_record(copies, text.size())) each.said.raw = text;
        out.batch->rejects.push_back(std::move(each.said));
        out.reject_rows.push_back(rows_before(each.record));
    }
}

reject chosen_rows::reject_value(const value_address& value, std::string_view what) {
    const std::uint32_t record = row_records_[value.row];
    const std::optional<std::size_t> column = plan_.described->find(value.column);
    const place where = column ? place_of(value.row, plan_.columns[*column].field)
                               : block_.locate(block_.field_begin(block_.records()[record].first));
    return {rules_.report.error(fault_kind::value, where, what, value.path()), raw(record)};
}

} // namespace millrace::detail
