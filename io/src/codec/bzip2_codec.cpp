#include "codec/codec.hpp"
#include "codec/run_cutter.hpp"

#ifdef MILLRACE_HAS_BZIP2

#include <algorithm>

#include <bzlib.h>

namespace millrace::detail {
namespace {

class bzip2_codec final : public codec {
public:
    bzip2_codec() = default;
    ~bzip2_codec() override { end_stream(); }

    std::string inflate(std::span<std::byte>& from, std::span<std::byte>& into) override {
        if (!in_stream_) {
            // Skip tape and block padding.
            while (!from.empty() && from.front() == std::byte{0}) from = from.subspan(1);
            if (from.empty()) return {};
            if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc{};
            in_stream_ = true;
        }
        stream_.next_in = reinterpret_cast<char*>(from.data());
        stream_.avail_in = static_cast<unsigned>(from.size());
        stream_.next_out = reinterpret_cast<char*>(into.data());
        stream_.avail_out = static_cast<unsigned>(into.size());
        const int result = BZ2_bzDecompress(&stream_);
        from = from.last(stream_.avail_in);
        into = into.last(stream_.avail_out);
        switch (result) {
        case BZ_STREAM_END: end_stream(); return {};
        case BZ_OK: return {};
        case BZ_MEM_ERROR: throw std::bad_alloc{};
        case BZ_DATA_ERROR_MAGIC: return "is corrupt: a member does not start with a bzip2 header";
        default: return "is corrupt: it holds invalid compressed data, or its checksum does not match";
        }
    }

    [[nodiscard]] bool at_member_end() const noexcept override { return !in_stream_; }

    /// The library holds four bytes for each of a block's 900,000 bytes.
    [[nodiscard]] std::uint64_t held_bytes(std::uint64_t inflated) const noexcept override {
        return own_table_bytes + 4 * std::min<std::uint64_t>(inflated, 900'000);
    }

private:
    void end_stream() noexcept {
        if (std::exchange(in_stream_, false)) BZ2_bzDecompressEnd(&stream_);
    }

    bz_stream stream_{};
    bool in_stream_ = false;
};

// The library counts in 32 bits, so a huge piece becomes several streams.
constexpr std::size_t bzip2_stream_bytes = std::size_t{1} << 30U;

// The bzip2 manual promises an overhead of at most one percent and 600 bytes for each stream.
std::size_t bzip2_bound(std::size_t bytes) { return bytes + bytes / 100 + 601 * (bytes / bzip2_stream_bytes + 1); }

class bzip2_packer final : public packer {
public:
    explicit bzip2_packer(int level) noexcept : level_{level} {}

    std::size_t pack(std::string_view piece, std::span<char> into) override {
        std::size_t done = 0;
        do {
            const std::string_view part = piece.substr(0, bzip2_stream_bytes);
            auto length = static_cast<unsigned>(bzip2_bound(part.size()));
            char* const text = const_cast<char*>(part.empty() ? "" : part.data());
            const int result = BZ2_bzBuffToBuffCompress(into.data() + done, &length, text,
                                                        static_cast<unsigned>(part.size()), level_, 0, 0);
            if (result == BZ_MEM_ERROR) throw std::bad_alloc{};
            if (result != BZ_OK) throw error{"libbz2 could not compress a piece"};
            done += length;
            piece.remove_prefix(part.size());
        } while (!piece.empty());
        return done;
    }

private:
    int level_;
};

} // namespace

const codec_format bzip2_format{
    .kind = compression::bzip2,
    .name = "bzip2",
    .lowest_level = 1,
    .usual_level = 9,
    .highest_level = 9,
    .make_codec = [](inflate_limits) -> std::unique_ptr<codec> { return std::make_unique<bzip2_codec>(); },
    .make_packer = [](int level) -> std::unique_ptr<packer> { return std::make_unique<bzip2_packer>(level); },
    .packed_bound = bzip2_bound,
    .make_cutter = make_bzip2_cutter,
};

} // namespace millrace::detail

#else

const millrace::detail::codec_format millrace::detail::bzip2_format{compression::bzip2, "bzip2"};

#endif
