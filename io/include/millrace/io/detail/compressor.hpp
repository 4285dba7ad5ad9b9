#pragma once

#include <millrace/export.hpp>
#include <millrace/io/compression.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace millrace::detail {

/// What `compression::automatic` means for this name. Throws usage_error for a suffix that promises
/// what cannot be written, such as .zip.
MILLRACE_API compression compression_of(std::string_view name);

/// "trips.csv" for "trips.csv.gz".
MILLRACE_API std::string_view without_compression_suffix(std::string_view name) noexcept;

/// Compresses pieces independently, on many workers at once. Joined in order and followed by
/// ending(), they are one standard file; a file without any text needs one empty piece.
class MILLRACE_API compressor {
public:
    /// Without a level, a fast level is used. Throws usage_error for a level out of range, or a build without the
    /// library.
    compressor(compression kind, std::optional<int> level);
    compressor(const compressor&) = delete;
    compressor& operator=(const compressor&) = delete;
    ~compressor();

    /// The room that compress() needs for a piece of this size.
    [[nodiscard]] std::size_t bound(std::size_t piece_bytes) const noexcept;

    /// Returns the number of bytes that were written to `into`.
    std::size_t compress(std::string_view piece, std::span<char> into) const;

    [[nodiscard]] std::string_view ending() const noexcept;

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace millrace::detail
