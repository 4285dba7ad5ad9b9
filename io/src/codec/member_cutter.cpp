#include "codec/peeked_input.hpp"
#include "codec/run_cutter.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

class member_cutter final : public run_cutter {
public:
    member_cutter(member_measurer& measure, std::size_t most_bytes) noexcept
        : measure_{measure}, most_bytes_{most_bytes} {}

    task<void> cut(input& stored, packed_run& run) override {
        // A run is long enough to pay for a job, and short enough to stay in the caches until it is parsed.
        constexpr std::size_t usual_run_bytes = std::size_t{512} << 10U;
        std::vector<std::byte>& bytes = run.packed;
        bytes.assign(uncut_.begin(), uncut_.end());
        std::size_t length = 0;
        std::size_t inflated = 0;
        while (std::max(length, inflated) < std::min(usual_run_bytes, most_bytes_)) {
            const member_extent member = measure_(std::span{bytes}.subspan(length));
            const std::size_t held = bytes.size();
            const bool is_too_large =
                member.most_inflated_bytes > most_bytes_ - inflated || member.packed_bytes > most_bytes_;
            if (member.when == member_extent::known::never || is_too_large) break;
            if (member.when == member_extent::known::now) {
                length += member.packed_bytes;
                inflated += member.most_inflated_bytes;
                continue;
            }
            // The step grows with the member, so that measuring the member again and again takes linear time in all.
            bytes.resize(held + std::max(step_bytes, (held - length) / 4));
            const std::size_t count = co_await read_on(stored, cut_bytes_ + held, std::span{bytes}.subspan(held));
            bytes.resize(held + count);
            if (count == 0) break;
        }
        uncut_.assign(bytes.begin() + static_cast<std::ptrdiff_t>(length), bytes.end());
        bytes.resize(length);
        run.offset = run.member_offset = std::exchange(cut_bytes_, cut_bytes_ + length);
        run.most_inflated_bytes = run.likely_bytes = inflated;
        run.step_bytes = inflated + 1; // zstd is quickest with room for a whole frame.
    }

private:
    member_measurer& measure_;
    std::size_t most_bytes_;
    std::vector<std::byte> uncut_;
    std::uint64_t cut_bytes_ = 0;
};

} // namespace

std::unique_ptr<run_cutter> make_member_cutter(member_measurer& measure, std::size_t most_bytes) {
    return std::make_unique<member_cutter>(measure, most_bytes);
}

} // namespace millrace::detail
