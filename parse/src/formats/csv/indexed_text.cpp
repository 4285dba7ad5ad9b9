#include "formats/csv/indexed_text.hpp"

#include <algorithm>
#include <limits>
#include <new>

namespace millrace::detail {

indexed_text::indexed_text(std::size_t front_bytes, std::size_t back_bytes, char byte_before)
    : bytes_{front_bytes + back_bytes + 2 * padding}, begin_{static_cast<std::uint32_t>(front_bytes + padding)} {
    reset(byte_before);
}

void indexed_text::reset(char byte_before) noexcept {
    scanned_ = end_ = begin_;
    last_ = first_;
    progress_ = {};
    base()[begin_ - 1] = byte_before;
}

std::span<char> indexed_text::room(std::size_t bytes) {
    const std::size_t needed = end_ + bytes + padding;
    if (needed > std::numeric_limits<std::int32_t>::max())
        throw std::bad_alloc{}; // The options' limits keep below this.
    if (needed > bytes_.capacity()) {
        pooled_bytes larger{std::max(needed, bytes_.capacity() * 2)};
        std::copy(base() + begin_ - 1, base() + end_, larger.data() + begin_ - 1);
        bytes_ = std::move(larger);
    }
    return {base() + end_, bytes};
}

void indexed_text::append(std::string_view more) {
    std::ranges::copy(more, room(more.size()).begin());
    commit(more.size());
}

void indexed_text::drop_front(std::size_t bytes) noexcept {
    begin_ += static_cast<std::uint32_t>(bytes);
    scanned_ = begin_;
}

std::uint32_t* indexed_text::spare_entries(std::size_t count) {
    // As many entries in front as there are bytes, so that only the bytes limit try_prepend().
    if (index_.capacity() == 0) first_ = last_ = begin_;
    const std::size_t needed = (last_ + count + padding) * sizeof(std::uint32_t);
    if (needed > index_.capacity()) {
        pooled_bytes larger{std::max(needed, index_.capacity() * 2)};
        if (last_ != first_) std::ranges::copy(ends(), larger.data<std::uint32_t>() + first_);
        index_ = std::move(larger);
    }
    index_.data<std::uint32_t>()[first_ - 1] = begin_ - 1;
    return index_.data<std::uint32_t>() + last_;
}

void indexed_text::scan(const dialect& grammar) {
    std::uint32_t* const out = spare_entries(end_ - scanned_);
    last_ += static_cast<std::size_t>(detail::scan(grammar, base(), scanned_, end_, progress_, out) - out);
    scanned_ = end_;
}

bool indexed_text::try_prepend(const indexed_text& records) noexcept {
    if (records.size() + padding > begin_) return false;
    begin_ -= static_cast<std::uint32_t>(records.size());
    std::copy(records.base() + records.begin_ - 1, records.base() + records.end_, base() + begin_ - 1);
    first_ -= records.ends().size();
    const std::uint32_t shift = begin_ - records.begin_;
    std::uint32_t* const entries = index_.data<std::uint32_t>() + first_;
    std::ranges::transform(records.ends(), entries, [shift](std::uint32_t end) { return end + shift; });
    entries[-1] = begin_ - 1;
    progress_.record_ends += records.progress_.record_ends;
    progress_.lines += records.progress_.lines;
    progress_.seen |= records.progress_.seen;
    return true;
}

// The tail is scanned again, which tells how much of the counts and flags is its own. That happens
// once to each byte, so the time stays linear.
void indexed_text::split_off(std::size_t fields, const dialect& grammar, indexed_text& tail) {
    const std::uint32_t cut = ends()[fields - 1] + 1;
    if (tail.base() == nullptr) tail = indexed_text{0, end_ - cut};
    tail.reset(base()[cut - 1]);
    tail.append({base() + cut, end_ - cut});
    tail.scan(grammar);
    scanned_ = end_ = cut;
    last_ = first_ + fields;
    progress_.state = scan_state::record_start;
    progress_.record_ends -= tail.progress_.record_ends;
    progress_.lines -= tail.progress_.lines;
}

} // namespace millrace::detail
