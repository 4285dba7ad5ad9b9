#pragma once

#include "memory/page_choice.hpp"

#include <optional>
#include <span>

namespace millrace::detail {

/// Tracks memory that has never been used, and is about to be written from its start. The pages are made resident just
/// before they are written, many at a time and of the cheaper kind, which costs less than a fault for each page.
class fresh_pages {
public:
    fresh_pages() noexcept = default;
    /// Only the whole huge pages within `memory` are looked after.
    explicit fresh_pages(std::span<char> memory) noexcept;

    /// Makes the pages before `end` resident.
    void prepare(const char* end) noexcept {
        while (!left_.empty() && left_.data() < end) add_pages();
    }

private:
    void add_pages() noexcept;

    std::span<char> left_;
    std::optional<page_kind> kind_; ///< The kind that the kernel has been told to use for `left_`.
};

/// Gives the system back the whole pages within `unused`, which stays allocated and loses its content. The heap keeps
/// much of what is freed, so freeing alone would not lower the process's memory.
void discard_pages(std::span<char> unused) noexcept;

} // namespace millrace::detail
