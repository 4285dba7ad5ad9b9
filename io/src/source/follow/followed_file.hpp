#pragma once

#include "handle.hpp"

#include <millrace/io/detail/file_mark.hpp>

#include <limits>

namespace millrace::detail {

enum class file_standing : std::uint8_t {
    resumed, ///< Only its mark is known yet.
    dormant, ///< Its mark is kept, but the targets no longer stand for it.
    present,
    away,   ///< The file has left the folders, and only its descriptor remains.
    orphan, ///< The file is gone, or has other content. A copy may take its mark over.
};

/// A file that a follower knows. Sizes leave out a hole at its start.
struct followed_file {
    explicit followed_file(file_mark known) noexcept : mark{std::move(known)} {}

    [[nodiscard]] bool can_be_read() const noexcept {
        return !mark.is_ignored && (state == file_standing::present || state == file_standing::away);
    }
    /// The stored bytes that are known to have been delivered.
    [[nodiscard]] std::uint64_t bytes_read() const noexcept {
        if (is_compressed) return mark.at.is_end ? offered : 0;
        return mark.at.is_decoded ? mark.at.anchor_stored : mark.at.offset;
    }

    file_mark mark;
    file_standing state = file_standing::resumed;
    owned_handle handle; ///< Null if it has been closed for lack of descriptors.
    std::uint64_t last_use = 0;
    int watch = -1;

    file_info checked; ///< The file's status when it was last compared with its mark.
    std::uint64_t hole_bytes = 0;
    bool is_compressed = false;
    bool holds_name = false;
    bool is_deleted = false;
    bool was_truncated = false;
    bool was_watched = false; ///< A write would have set `may_have_grown`.
    bool may_have_grown = true;

    std::uint64_t offered = 0;      ///< Where its last stretch ended.
    bool has_offered_end = false;   ///< No more text was expected after the file's last stretch.
    bool needs_long_sample = false; ///< A short sample has shown no record.
    std::uint64_t most_bytes = std::numeric_limits<std::uint64_t>::max(); ///< For a follower that ends.
};

} // namespace millrace::detail
