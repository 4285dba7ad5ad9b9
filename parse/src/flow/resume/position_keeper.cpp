#include "flow/resume/position_keeper.hpp"

#include "table/gather.hpp"
#include "table/table_builder.hpp"
#include "text/lines.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/parse/detail/row_vector.hpp>

#include <numeric>

namespace millrace::detail {
namespace {

std::shared_ptr<batch_data> without_first_rows(const batch_data& whole, std::size_t count) {
    std::vector<std::size_t> kept(whole.rows - count);
    std::iota(kept.begin(), kept.end(), count);
    table_builder builder{whole.described};
    for (std::size_t index = 0; index < whole.columns.size(); ++index)
        gather(whole.columns[index], kept, builder.columns()[index]);
    column_arena arena{column_arena::use::streaming};
    const std::shared_ptr<batch_data> rest = builder.finish(kept.size(), arena);
    rest->rejects = whole.rejects;
    return rest;
}

void drop_first_structs(batch_data& batch, std::size_t count) {
    const row_vector::storage all = batch.structs->held();
    batch.rows -= count;
    std::shared_ptr<row_vector> rest = batch.structs->make_another();
    rest->reserve(batch.rows);
    rest->move_in(all.data + count * all.row_bytes, batch.rows);
    batch.structs = std::move(rest);
}

std::uint64_t lines_before(const record_layout& layout, std::size_t record) noexcept {
    const auto start_of = [&](std::size_t index) {
        return layout.text + (layout.ends + layout.records[index].first)[-1] + 1;
    };
    return count_lines({start_of(0), start_of(record)});
}

} // namespace

void position_keeper::pass(delivery_place& place, std::size_t input_count) {
    if (!place.opened) {
        block_start_ = at_;
        if (place.reached) at_ = *place.reached;
        has_moved_ = at_.offset != block_start_.offset;
        at_.beyond = has_moved_ ? delivered_counts{} : block_start_.beyond;
        repeated_ = {};
        return;
    }
    if (!history_) {
        history_ = std::make_shared<read_history>();
        history_->earlier = earlier_;
        history_->met.resize(input_count);
        history_->ends.resize(input_count);
    }
    MILLRACE_ASSERT(met_count_ < history_->met.size(), "N1");
    if (met_count_ != 0) history_->ends[met_count_ - 1] = *this->place();
    at_ = place.opened->mark.at;
    to_drop_ = std::exchange(at_.beyond, {});
    history_->met[met_count_++] = std::move(*place.opened);
}

void position_keeper::count_repeated(delivered_counts block) noexcept {
    repeated_ = {std::min(block.rows, to_drop_.rows), std::min(block.rejects, to_drop_.rejects)};
    to_drop_ = {to_drop_.rows - repeated_.rows, to_drop_.rejects - repeated_.rejects};
}

std::optional<text_place> position_keeper::place() const noexcept {
    if (met_count_ == 0) return std::nullopt;
    text_place reached = at_;
    reached.beyond += to_drop_;
    return reached;
}

void position_keeper::drop_repeated(decoded_block& rows) {
    count_repeated(counts_of(*rows.batch));
    if (repeated_ == delivered_counts{}) return;
    if (rows.batch->structs) {
        drop_first_structs(*rows.batch, repeated_.rows);
    } else {
        rows.batch = without_first_rows(*rows.batch, repeated_.rows);
    }
    const auto rejects = static_cast<std::ptrdiff_t>(repeated_.rejects);
    rows.batch->rejects.erase(rows.batch->rejects.begin(), rows.batch->rejects.begin() + rejects);
    rows.reject_rows.erase(rows.reject_rows.begin(), rows.reject_rows.begin() + rejects);
    for (std::size_t& row : rows.reject_rows) row -= std::min<std::size_t>(row, repeated_.rows);
}

void position_keeper::drop_repeated(record_layout& records) {
    count_repeated({records.size, 0});
    const std::size_t count = repeated_.rows;
    if (count != 0 && count != records.size) records.first_line += lines_before(records, count);
    records.records += count;
    records.size -= count;
}

position position_keeper::after(delivered_counts kept, bool is_cut) {
    if (is_cut) {
        at_ = block_start_;
        at_.is_end = false;
    }
    if (is_cut || !has_moved_) at_.beyond += kept += repeated_;
    return position_access::make({history_, met_count_, *place()});
}

std::vector<std::string> position_keeper::missed_files() const {
    if (!earlier_ || !history_) return {};
    std::vector<bool> was_met(earlier_->size());
    for (const met_file& file : history_->met) {
        if (file.replaces) was_met[*file.replaces] = true;
    }
    std::vector<std::string> notices;
    for (std::size_t index = 0; index < was_met.size(); ++index) {
        const file_mark& mark = (*earlier_)[index];
        if (was_met[index] || mark.at.is_end || mark.is_ignored) continue;
        notices.push_back(concat(printable(mark.path), ": is no longer among the inputs, so what it held from line ",
                                 mark.at.line, " on was not read; it had ", count_of(mark.size, "byte")));
    }
    return notices;
}

} // namespace millrace::detail
