#pragma once

#include "formats/chunk.hpp"
#include "text/decoder.hpp"
#include "text/encoding.hpp"

namespace millrace::detail {

/// A chunk that may still have to be decoded.
struct stored_chunk : chunk {
    bool encoded = false;
    std::uint64_t stored_bytes_done = 0;
};

/// Turns the chunks of one input into UTF-8. An encoding that can be cut is cut between characters in order, and
/// decoded in parallel. Any other encoding is decoded in order.
class transcoder {
public:
    /// Throws usage_error for an unknown encoding. `report` must outlive the transcoder.
    transcoder(const std::string& encoding_name, std::size_t max_record_bytes, const reporter& report);

    [[nodiscard]] const encoding& text_encoding() const noexcept { return encoding_; }

    /// Must be called for one chunk at a time, in order.
    void take_in_order(stored_chunk& piece);
    /// Any thread may call this, for chunks in any order.
    void decode(stored_chunk& piece) const;

    /// Call this when the next chunk will start elsewhere in the input, between characters.
    void forget_carry() noexcept { carry_.clear(); }

private:
    /// Moves the end of the chunk to the end of the carry.
    void carry(stored_chunk& piece, std::size_t last_bytes);
    void cut_between_characters(stored_chunk& piece);
    void decode_with(decoder& codec, chunk& piece, std::string_view& bytes) const;

    encoding encoding_;
    std::size_t max_record_bytes_;
    const reporter& report_;
    std::unique_ptr<decoder> serial_decoder_;
    std::string carry_; ///< Stored bytes after the last cut.
};

} // namespace millrace::detail
