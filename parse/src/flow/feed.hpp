#pragma once

#include "formats/csv/sample.hpp"
#include "text/decoder.hpp"
#include "text/encoding.hpp"

#include <millrace/io/detail/input.hpp>
#include <millrace/parse/read/options.hpp>

namespace millrace::detail {

/// Hands out an input as chunks of UTF-8, and lets a reader look at the start first.
///
/// Plain text at known offsets is read in parallel. Anything else is read by one claim at a time, and
/// decoded in parallel afterwards if its encoding can be cut.
class feed {
public:
    /// The right to read the next chunk.
    struct claim {
        enum class from : std::uint8_t { preview, offset, sequence };
        from kind = from::sequence;
        std::uint64_t offset = 0;
        std::size_t size = 0;
        bool last = false;
    };

    /// A chunk that may still have to be decoded.
    struct raw_chunk : chunk {
        bool encoded = false;
        std::uint64_t stored_bytes_done = 0;
    };

    feed(std::unique_ptr<input> bytes, const std::string& encoding_name, const text_rules& rules,
         std::size_t chunk_bytes);

    [[nodiscard]] input& source() const noexcept { return *input_; }
    [[nodiscard]] const encoding& text_encoding() const noexcept { return encoding_; }
    [[nodiscard]] std::size_t chunk_bytes() const noexcept { return chunk_bytes_; }
    void set_chunk_bytes(std::size_t bytes) noexcept { chunk_bytes_ = bytes; }

    // Before the first claim, from one task:

    /// The text up to `lines` line ends or `bytes` bytes, whichever comes first. Valid until the next call.
    task<text_prefix> preview(std::uint64_t lines, std::size_t bytes);
    /// Drops the start of what was previewed.
    void skip(std::size_t bytes) noexcept;
    /// Throws usage_error, with the reason, unless the input can be read in parts.
    [[nodiscard]] std::uint64_t splittable_size() const;
    /// Goes on with what is left of that part only.
    task<void> restrict_to(split_range part);
    [[nodiscard]] text_origin origin() const noexcept { return origin_; }
    /// How many chunks are left, if that is known.
    [[nodiscard]] std::optional<std::uint64_t> chunks_left() const noexcept;

    // Under the pipeline's lock:

    [[nodiscard]] bool exhausted() const noexcept { return exhausted_; }
    /// False while a read in sequence is running.
    [[nodiscard]] bool can_claim() const noexcept { return !reading_; }
    claim take_claim() noexcept;
    /// After read(), for a claim in sequence.
    void release(const chunk& piece) noexcept;

    // On any worker:

    /// A failed read gives a last chunk that carries the failure.
    task<raw_chunk> read(claim what);
    void decode(raw_chunk& piece) const;

private:
    [[nodiscard]] indexed_text make_text(std::size_t bytes) const;
    [[nodiscard]] std::string_view previewed() const noexcept { return preview_.view(); }
    claim claim_input() noexcept;
    task<void> read_in_sequence(raw_chunk& piece);
    void cut_between_characters(raw_chunk& piece, std::size_t carried);
    void decode_with(decoder& codec, chunk& piece, std::string_view& bytes) const;

    std::unique_ptr<input> input_;
    encoding encoding_;
    const text_rules& rules_;
    std::size_t chunk_bytes_;
    std::unique_ptr<decoder> serial_decoder_; ///< For an encoding that cannot be cut.
    std::string carry_;                       ///< Stored bytes after the last cut.
    std::uint64_t offset_ = 0;
    std::optional<std::uint64_t> end_;

    indexed_text preview_{0, 0};
    text_origin origin_;
    std::size_t replayed_ = 0;
    chunk preview_end_; ///< Its `last` says that the preview holds all the input, and its fault why.

    bool reading_ = false;
    bool exhausted_ = false;
};

} // namespace millrace::detail
