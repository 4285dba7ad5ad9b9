#pragma once

#include "memory/table_slab.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

namespace millrace::detail {

/// Provides the memory for the columns of one worker's batches. All the columns of a batch are one piece.
class alignas(64) column_arena {
public:
    enum class use : std::uint8_t {
        streaming, ///< Batches come and go, so pieces are recycled.
        keeping,   ///< A table keeps all batches, so pieces are cut from slabs, whose pages come many at a time.
    };

    explicit column_arena(use purpose) noexcept : purpose_{purpose} {}

    /// Returns memory that is aligned for any column type. The memory lives as long as the pointer, on any thread.
    std::shared_ptr<char> allocate(std::size_t bytes);

    /// Returns the total of all allocations so far.
    [[nodiscard]] std::size_t allocated_bytes() const noexcept { return total_bytes_; }

private:
    use purpose_;
    std::size_t total_bytes_ = 0;
    table_slab slab_;
};

} // namespace millrace::detail
