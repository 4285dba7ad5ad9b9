#pragma once

#include "formats/format.hpp"

#include <millrace/io/detail/file_mark.hpp>

namespace millrace::detail {

/// Follows the blocks of one input as they are stitched, and says where each ends.
class place_tracker {
public:
    /// What must be remembered of a chunk, which is gone once it has been scanned.
    struct chunk_facts {
        chunk_facts() noexcept = default;
        explicit chunk_facts(const chunk& piece) noexcept
            : text_bytes{piece.text.size()}, ends_input{piece.last && !piece.failure && piece.undecodable.empty()} {}

        std::size_t text_bytes = 0;
        std::optional<std::uint64_t> stored_end; ///< Known only where a stretch ends with a line.
        bool ends_input = false;
    };

    place_tracker() noexcept = default;
    place_tracker(const text_place& resumed, const text_origin& origin, bool is_decoded, bool reaches_end) noexcept
        : at_{resumed}, text_end_{origin.at.offset}, is_decoded_{is_decoded}, reaches_end_{reaches_end} {}

    const text_place& pass(const text_block& stitched, const chunk_facts& piece) noexcept {
        text_end_ += piece.text_bytes;
        if (!stitched.text.empty()) end_at(stitched);
        if (is_decoded_ && piece.stored_end && at_.offset == text_end_) {
            at_.anchor_stored = *piece.stored_end;
            at_.anchor_text = text_end_;
        }
        at_.is_end = piece.ends_input && reaches_end_ && !stitched.failure;
        return at_;
    }

private:
    void end_at(const text_block& stitched) noexcept {
        // A splitter may have added a line end to the last line.
        const std::uint64_t added = stitched.end.at.offset - std::min(stitched.end.at.offset, text_end_);
        at_.offset = stitched.end.at.offset - added;
        at_.line = stitched.end.at.line - (added != 0 ? 1 : 0);
        at_.splitter_state = stitched.end.splitter_state;
        at_.is_decoded = is_decoded_;
        std::string_view tail = stitched.text;
        tail.remove_suffix(is_decoded_ ? tail.size() : std::min<std::size_t>(tail.size(), added + 1));
        at_.tail = byte_sample::of(tail.substr(tail.size() - std::min(tail.size(), text_place::tail_bytes)));
    }

    text_place at_;
    std::uint64_t text_end_ = 0; ///< The end of all the chunks so far.
    bool is_decoded_ = false;
    bool reaches_end_ = true;
};

} // namespace millrace::detail
