#pragma once

#include "memory/fresh_pages.hpp"

#include <cstddef>
#include <memory>

namespace millrace::detail {

/// Holds the mapped memory that a table's batches are cut from, in order. The pages of a piece are made resident as it
/// is cut.
class table_slab {
public:
    table_slab() noexcept = default;
    explicit table_slab(std::size_t at_least);

    [[nodiscard]] std::size_t room() const noexcept { return size_ - used_; }

    /// `bytes` must be at most room(). The slab's memory lives as long as any piece.
    std::shared_ptr<char> cut(std::size_t bytes) noexcept;

private:
    std::shared_ptr<char> memory_;
    std::size_t size_ = 0;
    std::size_t used_ = 0;
    fresh_pages pages_;
};

} // namespace millrace::detail
