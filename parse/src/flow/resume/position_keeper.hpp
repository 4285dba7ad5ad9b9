#pragma once

#include "flow/resume/position_data.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// How far a delivery has brought the read of its input.
struct delivery_place {
    std::unique_ptr<met_file> opened;  ///< For an input's opening.
    std::optional<text_place> reached; ///< For a block, unless a fault has cut it short.
};

inline delivered_counts counts_of(const batch_data& rows) noexcept { return {rows.rows, rows.rejects.size()}; }

/// The consumer's side of positions, for one pass.
///
/// A position can name only the end of a block. If a read stopped within a block, as at max_rows, its position counts
/// the rows beyond the block's start, and the read that resumes there drops that many rows.
class position_keeper {
public:
    /// `earlier` is null unless the pass resumes.
    explicit position_keeper(std::shared_ptr<const std::vector<file_mark>> earlier = nullptr) noexcept
        : earlier_{std::move(earlier)} {}

    /// Call this for each delivery, in order. The source has `input_count` inputs.
    void pass(delivery_place& place, std::size_t input_count);

    // For the block of the last delivery, call rows_to_drop(), drop_repeated() and after(), in that order.

    [[nodiscard]] std::uint64_t rows_to_drop() const noexcept { return to_drop_.rows; }
    /// Drops the rows that were delivered before this read began.
    void drop_repeated(decoded_block& rows);
    void drop_repeated(record_layout& records);
    /// Returns the position after the `kept` part of the remaining rows. If `is_cut` is set, the block may have had
    /// more rows.
    position after(delivered_counts kept, bool is_cut);

    /// Returns the place in the input that was opened last, or nothing if no input has been opened.
    [[nodiscard]] std::optional<text_place> place() const noexcept;

    /// At the end, returns notices about the files that the earlier read had not finished and that this read has not
    /// met.
    [[nodiscard]] std::vector<std::string> missed_files() const;

private:
    void count_repeated(delivered_counts block) noexcept;

    std::shared_ptr<const std::vector<file_mark>> earlier_;
    std::shared_ptr<read_history> history_;
    std::size_t met_count_ = 0;
    text_place at_;
    text_place block_start_;
    bool has_moved_ = false;    ///< Whether the last block's end is a place to resume at.
    delivered_counts repeated_; ///< The repeats in the last block.
    delivered_counts to_drop_;  ///< The repeats still to drop from later blocks.
};

} // namespace millrace::detail
