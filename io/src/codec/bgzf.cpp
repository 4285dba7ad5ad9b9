#include "codec/bgzf.hpp"

#ifdef MILLRACE_HAS_GZIP

#include <algorithm>
#include <vector>

#include <isa-l/igzip_lib.h>

namespace millrace::detail {
namespace {

// 1F 8B 08 04 | time, flags, system | 06 00 'B' 'C' 02 00 | length - 1 | deflate ... | CRC-32 | inflated size
// 0             4                     10                    16           18
constexpr std::size_t bgzf_extra_at = 10;
constexpr std::size_t bgzf_length_at = 16;
constexpr std::size_t bgzf_header_bytes = 18;
constexpr std::size_t bgzf_most_block_bytes = 0x10000;
constexpr std::size_t bgzf_text_bytes = 0xFF00; // This much text fits a block, even if it cannot be compressed.

class bgzf_packer final : public packer {
public:
    // ISA-L has three levels that build their own Huffman codes, for gzip's nine.
    explicit bgzf_packer(int level) : level_{static_cast<std::uint32_t>(level + 2) / 3} {}

    std::size_t pack(std::string_view piece, std::span<char> into) override {
        std::size_t done = 0;
        for (std::size_t at = 0; at < piece.size(); at += bgzf_text_bytes)
            done += pack_block(piece.substr(at, bgzf_text_bytes), into.subspan(done));
        return done;
    }

private:
    std::size_t pack_block(std::string_view text, std::span<char> into) {
        isal_deflate_stateless_init(&stream_);
        stream_.level = level_;
        stream_.level_buf = tables_.data();
        stream_.level_buf_size = static_cast<std::uint32_t>(tables_.size());
        stream_.gzip_flag = IGZIP_GZIP_NO_HDR;
        stream_.end_of_stream = 1;
        stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
        stream_.avail_in = static_cast<std::uint32_t>(text.size());
        stream_.next_out = reinterpret_cast<std::uint8_t*>(into.data() + bgzf_header_bytes);
        stream_.avail_out =
            static_cast<std::uint32_t>(std::min(into.size(), bgzf_most_block_bytes) - bgzf_header_bytes);
        if (isal_deflate_stateless(&stream_) != COMP_OK) throw error{"ISA-L could not compress a block"};

        const std::size_t length = bgzf_header_bytes + stream_.total_out;
        bgzf_ending.copy(into.data(), bgzf_length_at);
        into[bgzf_length_at] = static_cast<char>((length - 1) & 0xFFU);
        into[bgzf_length_at + 1] = static_cast<char>((length - 1) >> 8U);
        return length;
    }

    std::uint32_t level_;
    isal_zstream stream_{};
    std::vector<std::uint8_t> tables_ = std::vector<std::uint8_t>(ISAL_DEF_LVL3_DEFAULT);
};

} // namespace

std::unique_ptr<packer> make_bgzf_packer(int level) { return std::make_unique<bgzf_packer>(level); }

std::size_t bgzf_bound(std::size_t bytes) {
    return bytes + (bytes / bgzf_text_bytes + 1) * (bgzf_most_block_bytes - bgzf_text_bytes);
}

member_extent measure_bgzf_block(std::span<const std::byte> start) {
    using enum member_extent::known;
    if (start.size() < bgzf_header_bytes) return {after_more_bytes};
    const std::string_view header{reinterpret_cast<const char*>(start.data()), bgzf_length_at};
    if (!header.starts_with(bgzf_ending.substr(0, 4)) ||
        !bgzf_ending.substr(0, bgzf_length_at).ends_with(header.substr(bgzf_extra_at)))
        return {never};
    const std::size_t length = little_endian(start.subspan(bgzf_length_at, 2)) + 1;
    if (length < bgzf_ending.size()) return {never};
    if (start.size() < length) return {after_more_bytes};
    return {now, length, little_endian(start.subspan(length - 4, 4))};
}

} // namespace millrace::detail

#endif
