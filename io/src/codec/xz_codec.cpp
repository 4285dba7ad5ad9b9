#include "codec/codec.hpp"

#ifdef MILLRACE_HAS_XZ

#include <algorithm>
#include <array>

#include <lzma.h>

namespace millrace::detail {
namespace {

class xz_codec final : public codec {
public:
    explicit xz_codec(inflate_limits limits) noexcept : limits_{limits} {}
    ~xz_codec() override { lzma_end(&stream_); }

    std::string inflate(std::span<std::byte>& from, std::span<std::byte>& into) override {
        if (!in_stream_) {
            // Skip padding after a stream.
            while (!from.empty() && from.front() == std::byte{0}) from = from.subspan(1);
            if (from.empty()) return {};
            start_stream();
        }
        stream_.next_in = reinterpret_cast<const std::uint8_t*>(from.data());
        stream_.avail_in = from.size();
        stream_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
        stream_.avail_out = into.size();
        const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
        from = from.last(stream_.avail_in);
        into = into.last(stream_.avail_out);
        in_stream_ = result != LZMA_STREAM_END;
        switch (result) {
        case LZMA_OK:
        case LZMA_STREAM_END:
        case LZMA_BUF_ERROR: return {}; // The decoder only lacks input.
        case LZMA_MEM_ERROR: throw std::bad_alloc{};
        case LZMA_MEMLIMIT_ERROR: return window_fault(limits_);
        case LZMA_FORMAT_ERROR: return "is corrupt: a member does not start with an xz header";
        case LZMA_OPTIONS_ERROR: return "uses a filter that this system's liblzma does not know";
        default: return "is corrupt: it holds invalid compressed data, or its checksum does not match";
        }
    }

    [[nodiscard]] bool at_member_end() const noexcept override { return !in_stream_; }

    [[nodiscard]] std::uint64_t held_bytes(std::uint64_t inflated) const noexcept override {
        return std::min<std::uint64_t>(lzma_memusage(&stream_), own_table_bytes + inflated);
    }

private:
    void start_stream() {
        // The library's limit also counts its tables.
        const std::uint64_t most_bytes = std::max(limits_.window_bytes, limits_.window_bytes + own_table_bytes);
        if (lzma_stream_decoder(&stream_, most_bytes, 0) != LZMA_OK) throw std::bad_alloc{};
    }

    inflate_limits limits_;
    lzma_stream stream_{};
    bool in_stream_ = false;
};

class xz_packer final : public packer {
public:
    explicit xz_packer(int level) noexcept { lzma_lzma_preset(&preset_, static_cast<std::uint32_t>(level)); }

    std::size_t pack(std::string_view piece, std::span<char> into) override {
        // A window larger than the piece would cost memory, here and for every reader, and gain nothing.
        lzma_options_lzma options = preset_;
        options.dict_size =
            static_cast<std::uint32_t>(std::clamp<std::size_t>(piece.size(), LZMA_DICT_SIZE_MIN, preset_.dict_size));
        std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, nullptr}}};
        std::size_t done = 0;
        const lzma_ret result = lzma_stream_buffer_encode(
            filters.data(), LZMA_CHECK_CRC64, nullptr, reinterpret_cast<const std::uint8_t*>(piece.data()),
            piece.size(), reinterpret_cast<std::uint8_t*>(into.data()), &done, into.size());
        if (result == LZMA_MEM_ERROR) throw std::bad_alloc{};
        if (result != LZMA_OK) throw error{"liblzma could not compress a piece"};
        return done;
    }

private:
    lzma_options_lzma preset_{};
};

} // namespace

const codec_format xz_format{
    .kind = compression::xz,
    .name = "xz",
    .lowest_level = 0,
    .usual_level = 1,
    .highest_level = 9,
    .make_codec = [](inflate_limits limits) -> std::unique_ptr<codec> { return std::make_unique<xz_codec>(limits); },
    .make_packer = [](int level) -> std::unique_ptr<packer> { return std::make_unique<xz_packer>(level); },
    .packed_bound = lzma_stream_buffer_bound,
};

} // namespace millrace::detail

#else

const millrace::detail::codec_format millrace::detail::xz_format{compression::xz, "xz"};

#endif
