#pragma once

#include "memory/pooled_bytes.hpp"
#include "simd/instruction_set.hpp"

#include <span>

namespace millrace::detail {

/// Text that is padded for the kernels. It has room in front, so the start of a record can join the
/// chunk that ends it without moving the chunk.
///
/// Positions count from base(). The byte before the text holds the preceding byte of the input.
class text_buffer {
public:
    text_buffer() = default;
    /// Empty, with `front_bytes` of room in front and `back_bytes` behind.
    text_buffer(std::size_t front_bytes, std::size_t back_bytes, char byte_before = '\n');

    [[nodiscard]] char* base() const noexcept { return bytes_.data(); }
    [[nodiscard]] std::uint32_t begin() const noexcept { return begin_; }
    [[nodiscard]] std::uint32_t end() const noexcept { return end_; }
    [[nodiscard]] std::size_t size() const noexcept { return end_ - begin_; }
    [[nodiscard]] std::string_view view() const noexcept { return {base() + begin_, size()}; }

    /// Room for `bytes` more at the end. commit() then says how many were written.
    std::span<char> room(std::size_t bytes);
    void commit(std::size_t bytes) noexcept { end_ += static_cast<std::uint32_t>(bytes); }
    void append(std::string_view more);

    /// Puts `start` and the byte before it in front. If there is no room, does nothing and returns false.
    bool try_prepend(const text_buffer& start) noexcept;

    /// The bytes that are dropped in front stay readable.
    void drop_front(std::size_t bytes) noexcept { begin_ += static_cast<std::uint32_t>(bytes); }
    void drop_back(std::size_t bytes) noexcept { end_ -= static_cast<std::uint32_t>(bytes); }
    void clear(char byte_before) noexcept;

    void stop_charging() noexcept { bytes_.stop_charging(); }

private:
    pooled_bytes bytes_;
    std::uint32_t begin_ = 0;
    std::uint32_t end_ = 0;
};

} // namespace millrace::detail
