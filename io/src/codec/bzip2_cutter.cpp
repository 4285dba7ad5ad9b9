// A bzip2 stream is a header and then blocks that do not depend on each other. Nothing gives their lengths, but each
// starts with a mark of 48 bits, at any bit. A block between a header and an end of its own is a valid stream:
//
//     stored   BZh9 [mark crc data][mark crc data][end combined-crc]
//     run                     BZh9 [mark crc data][end crc]
//
// A mark may also occur by chance in the data. The two halves of that block then fail to inflate, and the serial
// inflater takes over.

#include "codec/peeked_input.hpp"
#include "codec/run_cutter.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace millrace::detail {
namespace {

constexpr std::uint64_t bzip2_block_mark = 0x3141'5926'5359;
constexpr std::uint64_t bzip2_end_mark = 0x1772'4538'5090;
constexpr unsigned bzip2_header_bits = 32;
constexpr unsigned bzip2_mark_bits = 48;
constexpr unsigned bzip2_crc_bits = 32;

/// Returns up to 56 bits from bit number `at`. The first bit of a byte is its highest.
std::uint64_t bits_from(std::span<const std::byte> bytes, std::size_t at, unsigned count) noexcept {
    const std::size_t end_byte = (at + count + 7) / 8;
    std::uint64_t word = 0;
    for (std::size_t index = at / 8; index < end_byte; ++index)
        word = word << 8U | std::to_integer<std::uint64_t>(bytes[index]);
    return word >> (8 * end_byte - at - count) & ((std::uint64_t{1} << count) - 1);
}

/// The index is the byte after the byte in which a mark starts. The entry has a bit for each place at which the mark
/// could start.
constexpr std::array<std::uint8_t, 256> bzip2_mark_starts = [] {
    std::array<std::uint8_t, 256> places{};
    for (const std::uint64_t mark : {bzip2_block_mark, bzip2_end_mark}) {
        for (unsigned place = 0; place < 8; ++place)
            places[mark >> (32 + place) & 0xFFU] |= static_cast<std::uint8_t>(1U << place);
    }
    return places;
}();

/// Returns the first bit, from `from` on, at which a block mark or an end mark starts and lies wholly in `bytes`.
std::optional<std::size_t> find_bzip2_mark(std::span<const std::byte> bytes, std::size_t from) noexcept {
    for (std::size_t index = from / 8; index + 1 < bytes.size(); ++index) {
        unsigned places = bzip2_mark_starts[std::to_integer<std::size_t>(bytes[index + 1])];
        for (; places != 0; places &= places - 1) {
            const std::size_t at = 8 * index + static_cast<std::size_t>(std::countr_zero(places));
            if (at < from || at + bzip2_mark_bits > 8 * bytes.size()) continue;
            const std::uint64_t found = bits_from(bytes, at, bzip2_mark_bits);
            if (found == bzip2_block_mark || found == bzip2_end_mark) return at;
        }
    }
    return std::nullopt;
}

class bit_appender {
public:
    explicit bit_appender(std::vector<std::byte>& bytes) noexcept : bytes_{bytes} {}

    /// `count` is at most 56.
    void add(std::uint64_t bits, unsigned count) {
        pending_ = pending_ << count | bits;
        for (pending_count_ += count; pending_count_ >= 8; pending_count_ -= 8)
            bytes_.push_back(static_cast<std::byte>(pending_ >> (pending_count_ - 8)));
    }
    void fill_last_byte() { add(0, (8 - pending_count_) % 8); }

private:
    std::vector<std::byte>& bytes_;
    std::uint64_t pending_ = 0;
    unsigned pending_count_ = 0;
};

class bzip2_cutter final : public run_cutter {
public:
    explicit bzip2_cutter(std::size_t most_bytes) noexcept : most_bytes_{most_bytes} {}

    task<void> cut(input& stored, packed_run& run) override {
        run.packed.clear();
        drop_cut_bytes();
        const bool is_at_block = co_await reach_block(stored);
        run.offset = held_offset_ + at_ / 8;
        run.member_offset = stream_offset_;
        if (!is_at_block) co_return;

        std::optional<std::size_t> end;
        for (std::size_t from = at_ + bzip2_mark_bits + bzip2_crc_bits; !(end = find_bzip2_mark(held_, from));) {
            from = std::max(from, 8 * held_.size() - bzip2_mark_bits);
            if (held_.size() > most_bytes_) co_return;
            const bool has_more = co_await hold(stored, 8 * held_.size() + 1);
            if (!has_more) co_return;
        }
        wrap_block(*end, run);
    }

private:
    void drop_cut_bytes() noexcept {
        held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(at_ / 8));
        held_offset_ += at_ / 8;
        at_ %= 8;
    }

    /// Reads on until `bits` bits are held. Returns false if the input ends first.
    task<bool> hold(input& stored, std::size_t bits) {
        while (8 * held_.size() < bits) {
            const std::size_t before = held_.size();
            held_.resize(before + step_bytes);
            const std::size_t count = co_await read_on(stored, held_offset_ + before, std::span{held_}.subspan(before));
            held_.resize(before + count);
            if (count == 0) co_return false;
        }
        co_return true;
    }

    /// Passes the end of a stream and the header of the next. Returns false if no block follows, as in an empty stream.
    task<bool> reach_block(input& stored) {
        constexpr unsigned opening_bits = bzip2_mark_bits + bzip2_crc_bits;
        if (header_ != 0) {
            const bool is_whole = co_await hold(stored, at_ + opening_bits);
            if (!is_whole) co_return false;
            if (bits_from(held_, at_, bzip2_mark_bits) == bzip2_block_mark) co_return true;
            if (bits_from(held_, at_ + bzip2_mark_bits, bzip2_crc_bits) != combined_crc_) co_return false;
            at_ = (at_ + opening_bits + 7) / 8 * 8;
            stream_offset_ = held_offset_ + at_ / 8;
        }
        const bool has_header = co_await hold(stored, at_ + bzip2_header_bits + opening_bits);
        if (!has_header) co_return false;
        // The library checks the header, since every run starts with a copy of it.
        header_ = bits_from(held_, at_, bzip2_header_bits);
        combined_crc_ = 0;
        at_ += bzip2_header_bits;
        co_return header_ != 0 && bits_from(held_, at_, bzip2_mark_bits) == bzip2_block_mark;
    }

    void wrap_block(std::size_t end, packed_run& run) {
        const auto crc = static_cast<std::uint32_t>(bits_from(held_, at_ + bzip2_mark_bits, bzip2_crc_bits));
        combined_crc_ = std::rotl(combined_crc_, 1) ^ crc;
        bit_appender out{run.packed};
        out.add(header_, bzip2_header_bits);
        while (at_ < end) {
            const auto count = static_cast<unsigned>(std::min<std::size_t>(end - at_, 56));
            out.add(bits_from(held_, at_, count), count);
            at_ += count;
        }
        out.add(bzip2_end_mark, bzip2_mark_bits);
        out.add(crc, bzip2_crc_bits);
        out.fill_last_byte();

        // The header's digit counts the bytes of a block in 100,000s. The library needs four times as many bytes to
        // inflate the block. Only repeats of one byte make the text longer than the block.
        const std::size_t block_bytes = 100'000 * (header_ & 0x0FU);
        run.likely_bytes = 5 * block_bytes;
        run.most_inflated_bytes = most_bytes_;
        run.step_bytes = step_bytes;
    }

    std::size_t most_bytes_;
    std::vector<std::byte> held_;
    std::uint64_t held_offset_ = 0;   ///< Where `held_` starts in the stored bytes.
    std::size_t at_ = 0;              ///< The first bit of `held_` that has not been cut.
    std::uint64_t stream_offset_ = 0; ///< Where the stream that holds that bit starts.
    std::uint64_t header_ = 0;        ///< The header of that stream, or zero before the first stream.
    std::uint32_t combined_crc_ = 0;
};

} // namespace

std::unique_ptr<run_cutter> make_bzip2_cutter(std::size_t most_bytes) {
    return std::make_unique<bzip2_cutter>(most_bytes);
}

} // namespace millrace::detail
