#pragma once

#include <millrace/export.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace millrace::detail {

/// The prefix of the names of a segment writer's files. A follower skips such files in a folder that it was told to
/// leave out.
inline constexpr std::string_view segment_prefix = "part-";

/// A hash that is part of stored formats, so it must never change. docs/logs.md defines it.
MILLRACE_API std::uint64_t stored_hash(std::string_view bytes) noexcept;

/// A few bytes by which a file is recognised.
struct byte_sample {
    static byte_sample of(std::string_view text) noexcept { return {text.size(), stored_hash(text)}; }

    [[nodiscard]] bool starts(std::string_view text) const noexcept {
        return bytes == 0 || (text.size() >= bytes && stored_hash(text.substr(0, bytes)) == hash);
    }
    bool operator==(const byte_sample&) const = default;

    std::uint64_t bytes = 0;
    std::uint64_t hash = 0;
};

struct delivered_counts {
    delivered_counts& operator+=(const delivered_counts& more) noexcept {
        rows += more.rows;
        rejects += more.rejects;
        return *this;
    }
    bool operator==(const delivered_counts&) const = default;

    std::uint64_t rows = 0;
    std::uint64_t rejects = 0;
};

/// A boundary between two records of one file. Offsets count the text after inflating and decoding.
struct text_place {
    static constexpr std::size_t tail_bytes = 64;

    /// The tail leaves out the byte before the boundary, because a reader adds that byte if the last line has no end.
    [[nodiscard]] std::uint64_t tail_offset() const noexcept { return offset == 0 ? 0 : offset - 1 - tail.bytes; }
    bool operator==(const text_place&) const = default;

    std::uint64_t offset = 0;
    std::uint64_t line = 1;
    std::uint64_t splitter_state = 0;
    delivered_counts beyond; ///< What was delivered after the boundary too, as max_rows leaves it.
    byte_sample tail;        ///< Only of text that needs no decoding.
    /// For text that needs decoding: an earlier place whose offset is known both as stored and as decoded.
    std::uint64_t anchor_stored = 0;
    std::uint64_t anchor_text = 0;
    bool is_decoded = false;
    bool is_end = false; ///< The file ended here, and its last line was delivered even without a line end.
};

/// Where a read stands in one file, and how that file is recognised.
struct file_mark {
    static constexpr std::size_t head_bytes = 1024;

    file_mark() noexcept {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12
    bool operator==(const file_mark&) const = default;

    std::string name; ///< The path under which the file was met. For a rotated log, the path before the rotation.
    std::string path; ///< Where it was last seen.
    std::uint64_t device = 0;
    std::uint64_t inode = 0; ///< Zero for a source that is not a file.
    std::uint64_t size = 0;  ///< As stored, when it was last seen.
    byte_sample head;        ///< Its first bytes, after inflating.
    text_place at;
    bool is_ignored = false; ///< The file had been rotated before its follower first started.
};

} // namespace millrace::detail
