#pragma once

#include "codec/codec.hpp"
#include "handle.hpp"

#include <millrace/io/detail/file_mark.hpp>

namespace millrace::detail {

/// Takes samples of an open file's text, which it inflates if it must. Every member blocks.
class text_probe {
public:
    /// How a file's text compares with a mark's.
    enum class fit : std::uint8_t { whole, shorter, other };

    /// `hole_bytes` is what an earlier probe of this file has found, or zero.
    explicit text_probe(const io_handle& file, std::uint64_t hole_bytes = 0);

    /// A writer that does not know that its file was truncated leaves a hole before the text.
    [[nodiscard]] std::uint64_t hole_bytes() const noexcept { return hole_bytes_; }
    [[nodiscard]] bool is_compressed() const noexcept { return format_ != nullptr; }
    [[nodiscard]] const std::string& head() const noexcept { return head_; }

    /// Up to `count` bytes of the text. Compressed text is inflated from its start, and ends where it is damaged.
    [[nodiscard]] std::string text(std::uint64_t offset, std::size_t count) const;

    [[nodiscard]] fit compare(const file_mark& mark) const;

private:
    [[nodiscard]] std::string stored(std::uint64_t offset, std::size_t count) const;
    [[nodiscard]] std::string inflated_text(std::uint64_t offset, std::size_t count) const;
    void pass_hole();

    const io_handle& file_;
    std::uint64_t hole_bytes_;
    const codec_format* format_ = nullptr;
    std::string head_;
};

} // namespace millrace::detail
