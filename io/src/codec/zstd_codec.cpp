#include "codec/inflate.hpp"

#ifdef MILLRACE_HAS_ZSTD

#include <algorithm>
#include <bit>

#include <zstd.h>
#include <zstd_errors.h>

namespace millrace::detail {
namespace {

class zstd_codec final : public codec {
public:
    explicit zstd_codec(inflate_limits limits) : limits_{limits} {
        if (!stream_) throw std::bad_alloc{};
        const ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
        const int log =
            std::clamp(static_cast<int>(std::bit_width(limits.window_bytes)) - 1, bounds.lowerBound, bounds.upperBound);
        ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax, log);
    }

    std::string inflate(std::span<std::byte>& from, std::span<std::byte>& into) override {
        if (from.empty() && frame_ended_) return {};
        ZSTD_inBuffer in{from.data(), from.size(), 0};
        ZSTD_outBuffer out{into.data(), into.size(), 0};
        const std::size_t result = ZSTD_decompressStream(stream_.get(), &out, &in);
        from = from.subspan(in.pos);
        into = into.subspan(out.pos);
        frame_ended_ = result == 0;
        switch (ZSTD_getErrorCode(result)) {
        case ZSTD_error_no_error: return {};
        case ZSTD_error_memory_allocation: throw std::bad_alloc{};
        case ZSTD_error_frameParameter_windowTooLarge:
            return "needs a window of more than " + std::to_string(limits_.window_bytes) + " bytes; raise " +
                   (limits_.names_flags ? "--max-zstd-window-bytes" : "max_zstd_window_bytes") + " to read it";
        default: return std::string{"is corrupt: "} + ZSTD_getErrorName(result);
        }
    }

    [[nodiscard]] bool at_member_end() const noexcept override { return frame_ended_; }

private:
    std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    inflate_limits limits_;
    bool frame_ended_ = true;
};

} // namespace

std::unique_ptr<codec> make_zstd_codec(inflate_limits limits) { return std::make_unique<zstd_codec>(limits); }

} // namespace millrace::detail

#else

std::unique_ptr<millrace::detail::codec> millrace::detail::make_zstd_codec(inflate_limits /*limits*/) {
    return nullptr;
}

#endif
