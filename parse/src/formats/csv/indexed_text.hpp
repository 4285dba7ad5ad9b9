#pragma once

#include "formats/csv/scanner.hpp"
#include "memory/pooled_bytes.hpp"

#include <span>

namespace millrace::detail {

/// Text and the positions of its separators, padded for the kernels. Both have room in front, so the
/// start of a record can join the chunk that ends it without moving the chunk.
///
/// Positions count from base(). The byte before the text is the one before it in the input, and the
/// entry before the index is the position before the text.
class indexed_text {
public:
    indexed_text() = default;
    /// Empty, with `front_bytes` of room in front and `back_bytes` behind.
    indexed_text(std::size_t front_bytes, std::size_t back_bytes, char byte_before = '\n');

    [[nodiscard]] char* base() const noexcept { return bytes_.data(); }
    [[nodiscard]] std::uint32_t begin() const noexcept { return begin_; }
    [[nodiscard]] std::uint32_t end() const noexcept { return end_; }
    [[nodiscard]] std::size_t size() const noexcept { return end_ - begin_; }
    [[nodiscard]] std::string_view view() const noexcept { return {base() + begin_, size()}; }
    [[nodiscard]] std::span<const std::uint32_t> ends() const noexcept {
        return {index_.data<std::uint32_t>() + first_, last_ - first_};
    }
    [[nodiscard]] const scan_progress& progress() const noexcept { return progress_; }

    /// Room for `bytes` more at the end. commit() then says how many were written.
    std::span<char> room(std::size_t bytes);
    void commit(std::size_t bytes) noexcept { end_ += static_cast<std::uint32_t>(bytes); }
    void append(std::string_view more);

    /// Before scanning: drops bytes at either end. Those in front stay readable.
    void drop_front(std::size_t bytes) noexcept;
    void drop_back(std::size_t bytes) noexcept { end_ -= static_cast<std::uint32_t>(bytes); }

    /// Indexes what has been added since the last scan.
    void scan(const dialect& grammar);

    /// Puts whole scanned records in front. False, and nothing done, if there is no room.
    bool try_prepend(const indexed_text& records) noexcept;

    /// Keeps the first `fields` entries, of which the last ends a record, and moves the rest to `tail`.
    void split_off(std::size_t fields, const dialect& grammar, indexed_text& tail);

    /// Room for entries after the index, which it does not count. It may move the index.
    std::uint32_t* spare_entries(std::size_t count);

private:
    void reset(char byte_before) noexcept;

    pooled_bytes bytes_;
    pooled_bytes index_;
    std::uint32_t begin_ = 0;
    std::uint32_t scanned_ = 0;
    std::uint32_t end_ = 0;
    std::size_t first_ = 0;
    std::size_t last_ = 0;
    scan_progress progress_;
};

} // namespace millrace::detail
