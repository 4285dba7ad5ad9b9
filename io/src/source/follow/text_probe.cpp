#include "source/follow/text_probe.hpp"

#include "codec/signatures.hpp"
#include "native.hpp"

#include <limits>

namespace millrace::detail {
namespace {

constexpr std::size_t probe_step_bytes = std::size_t{64} << 10U;
constexpr inflate_limits probe_limits{std::uint64_t{1} << 27U, std::numeric_limits<std::uint64_t>::max()};

// UTF-16 and UTF-32 may start with fewer zeros than this.
constexpr std::string_view shortest_hole{"\0\0\0\0", 4};

} // namespace

text_probe::text_probe(const io_handle& file, std::uint64_t hole_bytes) : file_{file}, hole_bytes_{hole_bytes} {
    if (hole_bytes_ != 0 && stored(hole_bytes_ - shortest_hole.size(), shortest_hole.size()) != shortest_hole)
        hole_bytes_ = 0;
    head_ = stored(hole_bytes_, file_mark::head_bytes);
    if (head_.starts_with(hole_bytes_ == 0 ? shortest_hole : shortest_hole.substr(0, 1))) pass_hole();
    format_ = compressed_format(head_);
    if (format_ != nullptr) head_ = inflated_text(0, file_mark::head_bytes);
}

void text_probe::pass_hole() {
    for (std::size_t zeros = probe_step_bytes; zeros == probe_step_bytes; hole_bytes_ += zeros) {
        const std::string step = stored(hole_bytes_, probe_step_bytes);
        zeros = std::min(step.find_first_not_of('\0'), step.size());
    }
    head_ = stored(hole_bytes_, file_mark::head_bytes);
}

std::string text_probe::stored(std::uint64_t offset, std::size_t count) const {
    std::string bytes(count, '\0');
    bytes.resize(native::read_blocking(file_, offset, std::as_writable_bytes(std::span{bytes})));
    return bytes;
}

std::string text_probe::text(std::uint64_t offset, std::size_t count) const {
    return is_compressed() ? inflated_text(offset, count) : stored(hole_bytes_ + offset, count);
}

std::string text_probe::inflated_text(std::uint64_t offset, std::size_t count) const {
    if (format_->make_codec == nullptr) return {};
    const std::unique_ptr<codec> inflater = format_->make_codec(probe_limits);
    std::string wanted;
    std::string packed;
    std::string step(probe_step_bytes, '\0');
    std::span<std::byte> unread;
    for (std::uint64_t taken = hole_bytes_, made = 0; wanted.size() < count;) {
        std::span<std::byte> room = std::as_writable_bytes(std::span{step});
        const bool is_damaged = !inflater->inflate(unread, room).empty();
        const std::string_view text{step.data(), step.size() - room.size()};
        wanted +=
            text.substr(std::min<std::uint64_t>(offset - std::min(offset, made), text.size()), count - wanted.size());
        made += text.size();
        if (is_damaged) break;
        if (!unread.empty() || room.empty()) continue;
        packed = stored(taken, probe_step_bytes);
        if (packed.empty()) break;
        taken += packed.size();
        unread = std::as_writable_bytes(std::span{packed});
    }
    return wanted;
}

text_probe::fit text_probe::compare(const file_mark& mark) const {
    if (!mark.head.starts(head_)) return fit::other;
    const text_place& at = mark.at;
    const std::uint64_t end = at.is_decoded ? at.anchor_stored : at.offset;
    if (end == 0) return fit::whole;
    const std::string tail = text(end - 1 - at.tail.bytes, at.tail.bytes + 1);
    if (tail.size() <= at.tail.bytes) return fit::shorter;
    return at.tail.starts(tail) ? fit::whole : fit::other;
}

} // namespace millrace::detail
