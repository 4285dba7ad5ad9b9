#pragma once

#include <millrace/io/compression.hpp>
#include <millrace/io/detail/input.hpp>
#include <millrace/io/option_wording.hpp>

#include <memory>

namespace millrace::detail {

/// Inflates one format.
class codec {
public:
    codec() = default;
    codec(const codec&) = delete;
    codec& operator=(const codec&) = delete;
    virtual ~codec() = default;

    /// Inflates what it can, and drops from the front of each span what it read or wrote. Returns what is wrong with
    /// the stream, or an empty string.
    virtual std::string inflate(std::span<std::byte>& from, std::span<std::byte>& into) = 0;

    /// Returns whether the stream may end here: a member has been completed and checked.
    [[nodiscard]] virtual bool at_member_end() const noexcept = 0;

    /// Returns the memory that the codec has touched after inflating the given number of bytes. A window takes pages
    /// only as it fills.
    [[nodiscard]] virtual std::uint64_t held_bytes(std::uint64_t /*inflated*/) const noexcept {
        return own_table_bytes;
    }

    /// Returns whether the last member promised that a closing member would follow, as a BGZF block that holds text
    /// does.
    [[nodiscard]] virtual bool lacks_closing_member() const noexcept { return false; }

protected:
    static constexpr std::uint64_t own_table_bytes = std::uint64_t{128} << 10U;
};

/// Compresses one piece after another, each into members of its own.
class packer {
public:
    packer() = default;
    packer(const packer&) = delete;
    packer& operator=(const packer&) = delete;
    virtual ~packer() = default;

    virtual std::size_t pack(std::string_view piece, std::span<char> into) = 0;
};

/// Holds what the first bytes of a member tell of its extent, without inflating it.
struct member_extent {
    enum class known : std::uint8_t { now, after_more_bytes, never };
    known when = known::never;
    std::size_t packed_bytes = 0;
    std::uint64_t most_inflated_bytes = 0; ///< While more bytes are needed, this is the count so far.
};

class run_cutter;

/// Holds all that is particular to one compression format. In a build without the format's library, the functions are
/// null.
struct codec_format {
    compression kind;
    const char* name; ///< This is also the name of the format's build option.
    int lowest_level = 0;
    int usual_level = 0;
    int highest_level = 0;
    std::unique_ptr<codec> (*make_codec)(inflate_limits limits) = nullptr;
    std::unique_ptr<packer> (*make_packer)(int level) = nullptr;
    std::size_t (*packed_bound)(std::size_t bytes) = nullptr;
    /// This is also null for a format that cannot be cut without inflating it.
    std::unique_ptr<run_cutter> (*make_cutter)(std::size_t most_bytes) = nullptr;
    std::string_view ending{}; ///< The bytes that close a written file.
};

extern const codec_format gzip_format;
extern const codec_format zstd_format;
extern const codec_format xz_format;
extern const codec_format bzip2_format;

/// Makes a codec for raw deflate, as in a zip archive. This exists only in a build with gzip.
std::unique_ptr<codec> make_deflate_codec();

inline std::string missing_support(const std::string& name) {
    return "this build of Millrace has no " + name + " support";
}
inline std::string rebuild_advice(const std::string& name) { return "rebuild with -D" + name + "=enabled"; }

/// Returns the fault for a stream that needs more memory than the limit.
inline std::string window_fault(const inflate_limits& limits) {
    return "needs a window of more than " + std::to_string(limits.window_bytes) + " bytes; raise " +
           option_wording::current().name(option_group::reading, "max_zstd_window_bytes") + " to read it";
}

/// Returns the little-endian number in up to eight bytes.
inline std::uint64_t little_endian(std::span<const std::byte> bytes) noexcept {
    std::uint64_t value = 0;
    for (std::size_t at = 0; at < bytes.size(); ++at) value |= std::to_integer<std::uint64_t>(bytes[at]) << (8 * at);
    return value;
}

} // namespace millrace::detail
