#include "flow/rows/row_collector.hpp"

namespace millrace::detail {
namespace {

/// Moves the rows from number `first` on to the end of `to`, and gives their memory back to the system.
void move_tail(row_vector& from, std::size_t first, row_vector& to) {
    const row_vector::storage held = from.held();
    char* const tail = held.data + first * held.row_bytes;
    to.move_in(tail, held.size - first);
    from.resize(first);
    discard_pages({tail, (held.size - first) * held.row_bytes});
}

} // namespace

void row_collector::add(row_vector& block, const progress& done) {
    const row_vector::storage rows = block.held();
    row_count_ += rows.size;
    if (waiting_.empty() && row_count_ <= all_.held().capacity) {
        prepare_for(rows.size);
        return all_.move_in(rows.data, rows.size);
    }
    row_vector& kept = *waiting_.emplace_back(all_.make_another());
    kept.swap(block);
    if (!has_estimated_) reserve_by_estimate(done);
    // Moving two blocks for each block that arrives catches up without a long pause.
    for (int moved = 0; moved < 2 && !waiting_.empty() && row_count_ <= all_.held().capacity; ++moved)
        move_in_first_block();
}

void row_collector::reserve(std::size_t rows) {
    // An allocator gives a piece of this size a fresh mapping. A smaller piece may well be resident already.
    constexpr std::size_t least_fresh_bytes = std::size_t{32} << 20U;
    all_.reserve(rows);
    const row_vector::storage held = all_.held();
    const std::span<char> memory{held.data, held.capacity * held.row_bytes};
    pages_ = memory.size() >= least_fresh_bytes ? fresh_pages{memory} : fresh_pages{};
}

void row_collector::prepare_for(std::size_t more_rows) noexcept {
    const row_vector::storage held = all_.held();
    pages_.prepare(held.data + (held.size + more_rows) * held.row_bytes);
}

void row_collector::reserve_by_estimate(const progress& done) {
    constexpr std::uint64_t sampled_share = 32;
    constexpr double margin = 1.125;
    if (!done.bytes_total || done.bytes_done <= *done.bytes_total / sampled_share) return;
    has_estimated_ = true;
    if (done.bytes_done >= *done.bytes_total) return;
    const double share_read = static_cast<double>(done.bytes_done) / static_cast<double>(*done.bytes_total);
    try {
        reserve(static_cast<std::size_t>(margin * static_cast<double>(row_count_) / share_read));
    } catch (const std::bad_alloc&) {
        return; // The estimate may be far too high, and the exact number may still fit.
    }
}

void row_collector::move_in_first_block() {
    prepare_for(waiting_.front()->held().size);
    move_tail(*waiting_.front(), 0, all_);
    waiting_.pop_front();
}

/// Rows are moved from the back, since only a vector's last rows can be destroyed and their memory given up.
void row_collector::move_out_last_rows() {
    constexpr std::size_t block_bytes = std::size_t{1} << 20U;
    const row_vector::storage held = all_.held();
    const std::size_t count = std::min(held.size, block_bytes / held.row_bytes + 1);
    row_vector& block = *waiting_.emplace_front(all_.make_another());
    block.reserve(count);
    move_tail(all_, held.size - count, block);
}

void row_collector::start_over() {
    all_.resize(0);
    waiting_.clear();
    row_count_ = 0;
    has_estimated_ = false;
}

bool row_collector::finish_some() {
    if (waiting_.empty()) return false;
    const row_vector::storage held = all_.held();
    if (held.capacity >= row_count_) {
        move_in_first_block();
    } else if (held.size != 0) {
        move_out_last_rows();
    } else if (waiting_.size() == 1) {
        all_.swap(*waiting_.front());
        waiting_.clear();
    } else {
        reserve(row_count_);
    }
    return true;
}

} // namespace millrace::detail
