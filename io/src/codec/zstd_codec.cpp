#include "codec/codec.hpp"
#include "codec/run_cutter.hpp"

#ifdef MILLRACE_HAS_ZSTD

#include <algorithm>
#include <array>
#include <bit>

#include <zstd.h>
#include <zstd_errors.h>

namespace millrace::detail {
namespace {

/// Parses the header of RFC 8878, section 3.1.1.1. The library's own parser is not part of its stable interface.
struct zstd_frame_header {
    static constexpr std::size_t most_bytes = 18;

    /// Returns nothing unless `start` begins with the whole header of a frame that holds data.
    static std::optional<zstd_frame_header> read(std::span<const std::byte> start) noexcept {
        if (start.size() < 6 || little_endian(start.first(4)) != ZSTD_MAGICNUMBER) return std::nullopt;
        const auto flags = std::to_integer<unsigned>(start[4]);
        const bool is_one_segment = (flags & 0x20U) != 0;
        const std::size_t dictionary_field = std::array<std::size_t, 4>{0, 1, 2, 4}[flags & 3U];
        const std::size_t size_field = std::array<std::size_t, 4>{is_one_segment ? 1U : 0U, 2, 4, 8}[flags >> 6U];

        zstd_frame_header header;
        header.bytes = (is_one_segment ? 5 : 6) + dictionary_field + size_field;
        if (start.size() < header.bytes) return std::nullopt;
        header.has_checksum = (flags & 4U) != 0;
        if (size_field != 0) header.content_bytes = ZSTD_getFrameContentSize(start.data(), header.bytes);
        const auto window = std::to_integer<unsigned>(start[5]);
        const std::uint64_t power = std::uint64_t{1024} << (window >> 3U);
        header.window_bytes = is_one_segment ? *header.content_bytes : power + power / 8 * (window & 7U);
        return header;
    }

    std::size_t bytes = 0;
    std::uint64_t window_bytes = 0;
    std::optional<std::uint64_t> content_bytes;
    bool has_checksum = false;
};

class zstd_codec final : public codec {
public:
    explicit zstd_codec(inflate_limits limits) : limits_{limits} {
        if (!stream_) throw std::bad_alloc{};
        // The library takes only a power of two for its limit, so our limit is checked here.
        ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }

    std::string inflate(std::span<std::byte>& from, std::span<std::byte>& into) override {
        if (from.empty() && frame_ended_) return {};
        if (frame_ended_) start_bytes_ = 0;
        if (!window_fits(from)) return window_fault(limits_);
        ZSTD_inBuffer in{from.data(), from.size(), 0};
        ZSTD_outBuffer out{into.data(), into.size(), 0};
        const std::size_t result = ZSTD_decompressStream(stream_.get(), &out, &in);
        from = from.subspan(in.pos);
        into = into.subspan(out.pos);
        start_bytes_ = std::min(start_bytes_ + in.pos, start_.size());
        frame_ended_ = result == 0;
        switch (ZSTD_getErrorCode(result)) {
        case ZSTD_error_no_error: return {};
        case ZSTD_error_memory_allocation: throw std::bad_alloc{};
        default: return std::string{"is corrupt: "} + ZSTD_getErrorName(result);
        }
    }

    [[nodiscard]] bool at_member_end() const noexcept override { return frame_ended_; }

    [[nodiscard]] std::uint64_t held_bytes(std::uint64_t inflated) const noexcept override {
        return std::min<std::uint64_t>(ZSTD_sizeof_DCtx(stream_.get()), own_table_bytes + inflated);
    }

private:
    /// Checks a frame's window size before the library sees the end of the header, wherever the input was cut.
    bool window_fits(std::span<const std::byte> next) noexcept {
        const std::size_t added = std::min(next.size(), start_.size() - start_bytes_);
        std::ranges::copy(next.first(added), start_.begin() + start_bytes_);
        const auto header = zstd_frame_header::read(std::span{start_}.first(start_bytes_ + added));
        return !header || header->window_bytes <= limits_.window_bytes;
    }

    std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    inflate_limits limits_;
    std::array<std::byte, zstd_frame_header::most_bytes> start_{};
    std::size_t start_bytes_ = 0;
    bool frame_ended_ = true;
};

// Each block starts with three bytes: whether it is the last, its type, and its length.
member_extent measure_zstd_blocks(std::span<const std::byte> frame, const zstd_frame_header& header) noexcept {
    using enum member_extent::known;
    constexpr std::uint64_t repeated_byte = 1;
    std::size_t end = header.bytes;
    std::uint64_t blocks = 0;
    bool is_whole = false;
    for (; !is_whole && end + 3 <= frame.size(); ++blocks) {
        const std::uint64_t block = little_endian(frame.subspan(end, 3));
        end += 3 + (((block >> 1U) & 3U) == repeated_byte ? 1 : block >> 3U);
        is_whole = (block & 1U) != 0;
    }
    if (header.has_checksum) end += 4;
    return {is_whole && end <= frame.size() ? now : after_more_bytes, end,
            header.content_bytes.value_or(blocks * ZSTD_BLOCKSIZE_MAX)};
}

member_extent measure_zstd_frame(std::span<const std::byte> start) {
    using enum member_extent::known;
    if (const auto header = zstd_frame_header::read(start)) return measure_zstd_blocks(start, *header);
    if (start.size() < 8) return {after_more_bytes};
    if ((little_endian(start.first(4)) & ZSTD_MAGIC_SKIPPABLE_MASK) != ZSTD_MAGIC_SKIPPABLE_START)
        return {start.size() < zstd_frame_header::most_bytes ? after_more_bytes : never};
    const std::size_t length = 8 + little_endian(start.subspan(4, 4));
    return {length <= start.size() ? now : after_more_bytes, length, 0};
}

class zstd_packer final : public packer {
public:
    explicit zstd_packer(int level) {
        if (!stream_) throw std::bad_alloc{};
        ZSTD_CCtx_setParameter(stream_.get(), ZSTD_c_compressionLevel, level);
        ZSTD_CCtx_setParameter(stream_.get(), ZSTD_c_checksumFlag, 1);
    }

    std::size_t pack(std::string_view piece, std::span<char> into) override {
        const std::size_t result = ZSTD_compress2(stream_.get(), into.data(), into.size(), piece.data(), piece.size());
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc{};
        if (ZSTD_isError(result) != 0)
            throw error{std::string{"zstd could not compress: "} + ZSTD_getErrorName(result)};
        return result;
    }

private:
    std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> stream_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

} // namespace

const codec_format zstd_format{
    .kind = compression::zstd,
    .name = "zstd",
    .lowest_level = -7,
    .usual_level = 1,
    .highest_level = 22,
    .make_codec = [](inflate_limits limits) -> std::unique_ptr<codec> { return std::make_unique<zstd_codec>(limits); },
    .make_packer = [](int level) -> std::unique_ptr<packer> { return std::make_unique<zstd_packer>(level); },
    .packed_bound = ZSTD_compressBound,
    .make_cutter = [](std::size_t most_bytes) { return make_member_cutter(measure_zstd_frame, most_bytes); },
};

} // namespace millrace::detail

#else

const millrace::detail::codec_format millrace::detail::zstd_format{compression::zstd, "zstd"};

#endif
