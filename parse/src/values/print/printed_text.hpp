#pragma once

#include "memory/pooled_bytes.hpp"
#include "simd/instruction_set.hpp"

#include <algorithm>
#include <string_view>

namespace millrace::detail {

/// Says where one value's text lies in a printed_text. A cell holds an offset, since the text moves as it grows.
struct printed_cell {
    std::size_t at;
    std::size_t size;
};

/// Holds the text that printers add to. A kernel may read and write `padding` bytes past the room that it asked for.
class printed_text {
public:
    [[nodiscard]] char* data() const noexcept { return bytes_.data(); }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::string_view view() const noexcept { return {data(), size_}; }
    [[nodiscard]] std::string_view view(printed_cell cell) const noexcept { return {data() + cell.at, cell.size}; }

    /// Returns room for `bytes` more bytes at the end. Call end_at() to say how far the room was filled.
    char* room(std::size_t bytes) {
        if (size_ + bytes + padding > bytes_.capacity()) grow(size_ + bytes + padding);
        return data() + size_;
    }
    void end_at(const char* end) noexcept { size_ = static_cast<std::size_t>(end - data()); }

    /// Keeps what was written into the room up to `end`, as a cell.
    printed_cell close_cell(const char* end) noexcept {
        const std::size_t begin = size_;
        end_at(end);
        return {begin, size_ - begin};
    }

    /// `more` must not lie in this text.
    printed_cell append(std::string_view more) { return close_cell(std::ranges::copy(more, room(more.size())).out); }

    void clear() noexcept { size_ = 0; }

private:
    void grow(std::size_t needed) {
        pooled_bytes larger{std::max(needed, 2 * bytes_.capacity())};
        std::copy_n(data(), size_, larger.data());
        bytes_ = std::move(larger);
    }

    pooled_bytes bytes_;
    std::size_t size_ = 0;
};

} // namespace millrace::detail
