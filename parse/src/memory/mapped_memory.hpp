#pragma once

#include <cstddef>

namespace millrace::detail {

inline constexpr std::size_t least_mapped_bytes = std::size_t{1} << 15U;
inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;
/// Only slabs of this size are cached.
inline constexpr std::size_t slab_bytes = 8 * huge_page_bytes;

enum class mapping : bool {
    buffer, ///< A buffer has ordinary pages. It is returned soon, and stays resident.
    slab,   ///< A slab holds a table, and is aligned for huge pages. The kernel may reclaim a spare slab at any time.
};

struct mapped_piece {
    void* start;
    bool is_fresh; ///< The piece has never been used, so none of its pages is resident.
};

/// Returns the size to ask for, so that the piece can be cached.
std::size_t mapped_size(std::size_t at_least, mapping kind) noexcept;

/// Returns uninitialised memory from the one cache of mapped pieces. A fresh page must be zeroed and, in a virtual
/// machine, often faulted in twice, which can cost as much as parsing. The cache is bounded, and what it cannot keep
/// goes back to the kernel. The cache has no lock, so a forked child can use it.
mapped_piece take_mapped(std::size_t bytes, mapping kind);
void return_mapped(void* piece, std::size_t bytes, mapping kind) noexcept;

} // namespace millrace::detail
