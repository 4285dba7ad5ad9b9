#include "codec/codec.hpp"
#include "codec/run_cutter.hpp"

#ifdef MILLRACE_HAS_GZIP

#include "codec/bgzf.hpp"

#include <isa-l/igzip_lib.h>

namespace millrace::detail {
namespace {

std::string run_isal_inflate(inflate_state& state, std::span<std::byte>& from, std::span<std::byte>& into) {
    state.next_in = reinterpret_cast<std::uint8_t*>(from.data());
    state.avail_in = static_cast<std::uint32_t>(from.size());
    state.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state.avail_out = static_cast<std::uint32_t>(into.size());
    const int result = isal_inflate(&state);
    from = from.last(state.avail_in);
    into = into.last(state.avail_out);
    if (result == ISAL_INCORRECT_CHECKSUM) return "is corrupt: its checksum does not match";
    return result == ISAL_DECOMP_OK ? "" : "is corrupt: it holds invalid compressed data";
}

class deflate_codec final : public codec {
public:
    deflate_codec() noexcept { isal_inflate_init(&state_); }

    std::string inflate(std::span<std::byte>& from, std::span<std::byte>& into) override {
        if (!at_member_end()) return run_isal_inflate(state_, from, into);
        from = {}; // The archive's checksum shows whether the member was complete.
        return {};
    }

    [[nodiscard]] bool at_member_end() const noexcept override { return state_.block_state == ISAL_BLOCK_FINISH; }

private:
    inflate_state state_{};
};

/// ISA-L inflates each member and checks its trailer. The header is skipped here, because ISA-L 2.30
/// forgets its flags when a header is split between two calls.
class gzip_codec final : public codec {
public:
    explicit gzip_codec(bool refuses_padding) noexcept : refuses_padding_{refuses_padding} {}

    std::string inflate(std::span<std::byte>& from, std::span<std::byte>& into) override {
        while (!in_body_) {
            if (from.empty()) return {};
            if (refuses_padding_ && position_ == 0 && from.front() == std::byte{0})
                return "is padded with zeros, where gzip stops reading; compress the file anew before adding to it";
            if (!skip_header_byte(static_cast<unsigned>(from.front())))
                return "is corrupt: a member does not start with a gzip header";
            from = from.subspan(1);
        }
        if (std::string fault = run_isal_inflate(state_, from, into); !fault.empty()) return fault;
        in_body_ = state_.block_state != ISAL_BLOCK_FINISH;
        return {};
    }

    [[nodiscard]] bool at_member_end() const noexcept override { return !in_body_ && position_ == 0; }
    [[nodiscard]] bool lacks_closing_member() const noexcept override { return is_bgzf_ && state_.total_out != 0; }

private:
    // By RFC 1952, a header has ten fixed bytes, then the optional parts that the flags announce, in this order.
    static constexpr unsigned has_extra = 4;
    static constexpr unsigned has_name = 8;
    static constexpr unsigned has_comment = 16;
    static constexpr unsigned has_checksum = 2;
    static constexpr std::size_t fixed_bytes = 10;

    bool skip_header_byte(unsigned byte) noexcept {
        if (position_ == 0 && byte == 0) return true; // Skip tape and block padding after a member.
        const std::size_t at = position_++;
        note_bgzf_mark(at, byte);
        if (at < 3) return byte == static_cast<unsigned char>("\x1F\x8B\x08"[at]);
        if (at == 3) {
            parts_ = byte & (has_extra | has_name | has_comment | has_checksum);
            skip_ = fixed_bytes - 4;
            return byte < 32;
        }
        if (skip_ != 0) {
            --skip_;
        } else if ((parts_ & has_extra) != 0) {
            extra_bytes_ = at == fixed_bytes ? byte : extra_bytes_ + std::size_t{byte} * 256;
            if (at != fixed_bytes) {
                skip_ = extra_bytes_;
                parts_ &= ~has_extra;
            }
        } else if ((parts_ & (has_name | has_comment)) != 0) {
            if (byte == 0) parts_ &= (parts_ & has_name) != 0 ? ~has_name : ~has_comment;
        } else {
            parts_ = 0;
            skip_ = 1;
        }
        if (skip_ == 0 && parts_ == 0) start_body();
        return true;
    }

    // A BGZF block has an extra field that starts with "BC", after the two bytes of that field's length.
    void note_bgzf_mark(std::size_t at, unsigned byte) noexcept {
        if (at == 3) is_bgzf_ = (byte & has_extra) != 0;
        if (at == fixed_bytes + 2) is_bgzf_ = is_bgzf_ && byte == 'B';
        if (at == fixed_bytes + 3) is_bgzf_ = is_bgzf_ && byte == 'C';
    }

    void start_body() noexcept {
        is_bgzf_ = is_bgzf_ && position_ > fixed_bytes + 3;
        isal_inflate_init(&state_);
        state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
        in_body_ = true;
        position_ = 0;
    }

    inflate_state state_{};
    bool refuses_padding_;
    bool is_bgzf_ = false;
    bool in_body_ = false;
    std::size_t position_ = 0;
    std::size_t skip_ = 0;
    std::size_t extra_bytes_ = 0;
    unsigned parts_ = 0;
};

} // namespace

std::unique_ptr<codec> make_deflate_codec() { return std::make_unique<deflate_codec>(); }

const codec_format gzip_format{
    .kind = compression::gzip,
    .name = "gzip",
    .lowest_level = 1,
    .usual_level = 1,
    .highest_level = 9,
    .make_codec = [](inflate_limits limits) -> std::unique_ptr<codec> {
        return std::make_unique<gzip_codec>(limits.refuses_padding);
    },
    .make_packer = make_bgzf_packer,
    .packed_bound = bgzf_bound,
    .make_cutter = [](std::size_t most_bytes) { return make_member_cutter(measure_bgzf_block, most_bytes); },
    .ending = bgzf_ending,
};

} // namespace millrace::detail

#else

const millrace::detail::codec_format millrace::detail::gzip_format{compression::gzip, "gzip"};

#endif
