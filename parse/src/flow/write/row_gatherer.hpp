#pragma once

#include "flow/write/write_flow.hpp"

namespace millrace::detail {

/// Cuts large batches into pieces, and joins small ones.
class row_gatherer {
public:
    /// A piece is a fraction of a millisecond of work, and still in the worker's cache when it is written.
    static constexpr std::size_t usual_largest_bytes = std::size_t{1} << 20U;

    explicit row_gatherer(std::size_t largest_bytes = usual_largest_bytes) noexcept : largest_bytes_{largest_bytes} {}

    /// Gathers as many rows from `first` on as make one piece, and at least one. Returns the number of rows.
    std::size_t gather(const batch& rows, std::size_t first);

    [[nodiscard]] bool is_empty() const noexcept { return gathered_.empty(); }
    [[nodiscard]] bool has_enough() const noexcept { return gathered_bytes_ >= largest_bytes_ / 4; }

    write_piece take_piece(std::shared_ptr<const encoder> rows);

private:
    std::size_t largest_bytes_;
    std::vector<row_range> gathered_;
    std::size_t gathered_bytes_ = 0;
};

} // namespace millrace::detail
