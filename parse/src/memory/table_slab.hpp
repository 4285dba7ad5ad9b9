#pragma once

#include "memory/page_choice.hpp"

#include <cstddef>
#include <memory>
#include <optional>

namespace millrace::detail {

/// Mapped memory that a table's batches are cut from, in order. The pages of a piece are made resident as it is cut,
/// many at a time and of the cheaper kind, which costs less than a fault for each.
class table_slab {
public:
    table_slab() noexcept = default;
    explicit table_slab(std::size_t at_least);

    [[nodiscard]] std::size_t room() const noexcept { return size_ - used_; }

    /// `bytes` is at most room(). The slab's memory lives as long as any piece.
    std::shared_ptr<char> cut(std::size_t bytes) noexcept;

private:
    void add_pages() noexcept;

    std::shared_ptr<char> memory_;
    std::size_t size_ = 0;
    std::size_t used_ = 0;
    std::size_t resident_ = 0;
    std::optional<page_kind> kind_; ///< What the kernel has been told to use from `resident_` on.
};

} // namespace millrace::detail
