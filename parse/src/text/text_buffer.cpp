#include "text/text_buffer.hpp"

#include <algorithm>
#include <limits>
#include <new>

namespace millrace::detail {

text_buffer::text_buffer(std::size_t front_bytes, std::size_t back_bytes, char byte_before)
    : bytes_{front_bytes + back_bytes + 2 * padding}, begin_{static_cast<std::uint32_t>(front_bytes + padding)} {
    clear(byte_before);
}

void text_buffer::clear(char byte_before) noexcept {
    end_ = begin_;
    base()[begin_ - 1] = byte_before;
}

std::span<char> text_buffer::room(std::size_t bytes) {
    const std::size_t needed = end_ + bytes + padding;
    if (needed > std::numeric_limits<std::int32_t>::max())
        throw std::bad_alloc{}; // The options' limits keep below this.
    if (needed > bytes_.capacity()) {
        pooled_bytes larger{std::max(needed, bytes_.capacity() * 2)};
        std::copy(base() + begin_ - 1, base() + end_, larger.data() + begin_ - 1);
        bytes_ = std::move(larger);
    }
    return {base() + end_, bytes};
}

void text_buffer::append(std::string_view more) {
    std::ranges::copy(more, room(more.size()).begin());
    commit(more.size());
}

bool text_buffer::try_prepend(const text_buffer& start) noexcept {
    if (start.size() + padding > begin_) return false;
    begin_ -= static_cast<std::uint32_t>(start.size());
    std::copy(start.base() + start.begin_ - 1, start.base() + start.end_, base() + begin_ - 1);
    return true;
}

} // namespace millrace::detail
