#include "formats/csv/scan/indexed_text.hpp"

#include <algorithm>

namespace millrace::detail {

void indexed_text::reset(char byte_before) noexcept {
    clear(byte_before);
    scanned_bytes_ = 0;
    last_ = first_;
    progress_ = {};
}

std::uint32_t* indexed_text::spare_entries(std::size_t count) {
    // The index keeps as many free entries in front as the text has free bytes, so only the bytes limit try_prepend().
    if (index_.capacity() == 0) first_ = last_ = begin();
    const std::size_t needed = (last_ + count + padding) * sizeof(std::uint32_t);
    if (needed > index_.capacity()) {
        pooled_bytes larger{std::max(needed, index_.capacity() * 2)};
        if (last_ != first_) std::ranges::copy(ends(), larger.data<std::uint32_t>() + first_);
        index_ = std::move(larger);
    }
    index_.data<std::uint32_t>()[first_ - 1] = begin() - 1;
    return index_.data<std::uint32_t>() + last_;
}

void indexed_text::commit_entries(std::size_t count, unsigned flags) noexcept {
    last_ += count;
    commit(index_.data<std::uint32_t>()[last_ - 1] + 1 - end());
    scanned_bytes_ = size();
    progress_.seen |= flags;
}

void indexed_text::scan(const csv_grammar& grammar) {
    const auto from = static_cast<std::uint32_t>(begin() + scanned_bytes_);
    std::uint32_t* const out = spare_entries(end() - from);
    last_ += static_cast<std::size_t>(detail::scan(grammar, base(), from, end(), progress_, out) - out);
    scanned_bytes_ = size();
}

bool indexed_text::try_prepend(const indexed_text& records) noexcept {
    if (!text_buffer::try_prepend(records)) return false;
    scanned_bytes_ += records.size();
    first_ -= records.ends().size();
    const std::uint32_t shift = begin() - records.begin();
    std::uint32_t* const entries = index_.data<std::uint32_t>() + first_;
    std::ranges::transform(records.ends(), entries, [shift](std::uint32_t end) { return end + shift; });
    entries[-1] = begin() - 1;
    progress_.record_ends += records.progress_.record_ends;
    progress_.lines += records.progress_.lines;
    progress_.seen |= records.progress_.seen;
    return true;
}

// The tail is scanned again, to learn how much of the counts and flags belongs to the tail. Each byte is rescanned only
// once, so the time stays linear.
void indexed_text::split_off(std::size_t fields, const csv_grammar& grammar, indexed_text& tail) {
    const std::uint32_t cut = (ends().data() + fields)[-1] + 1;
    if (tail.base() == nullptr) tail = indexed_text{0, end() - cut};
    tail.reset(base()[cut - 1]);
    tail.append({base() + cut, end() - cut});
    tail.scan(grammar);
    drop_back(end() - cut);
    scanned_bytes_ = size();
    last_ = first_ + fields;
    progress_.state = scan_state::record_start;
    progress_.record_ends -= tail.progress_.record_ends;
    progress_.lines -= tail.progress_.lines;
}

} // namespace millrace::detail
