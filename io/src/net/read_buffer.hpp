#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

namespace millrace::detail {

/// Bytes that have been read and not yet used. Its size follows the traffic, so that a quiet connection holds little
/// and a busy connection needs few system calls.
class read_buffer {
public:
    [[nodiscard]] std::string_view held() const noexcept { return {bytes_.get() + begin_, end_ - begin_}; }
    void consume(std::size_t count) noexcept { begin_ += count; }

    /// Copies out and consumes what fits.
    std::size_t give(std::span<std::byte> into) noexcept {
        const std::size_t count = std::min(into.size(), held().size());
        std::copy_n(reinterpret_cast<const std::byte*>(held().data()), count, into.begin());
        consume(count);
        return count;
    }

    /// Undoes a read: `bytes` come before what is held.
    void put_back(std::span<const std::byte> bytes) {
        if (bytes.size() > begin_) {
            const std::size_t capacity = bytes.size() + held().size();
            auto larger = std::make_unique_for_overwrite<char[]>(capacity);
            std::ranges::copy(held(), larger.get() + bytes.size());
            bytes_ = std::move(larger);
            begin_ = bytes.size();
            end_ = capacity_ = capacity;
        }
        begin_ -= bytes.size();
        std::ranges::copy(bytes, reinterpret_cast<std::byte*>(bytes_.get()) + begin_);
    }

    void append(std::span<const std::byte> bytes) {
        if (bytes.size() > capacity_ - end_) room(held().size() + bytes.size());
        std::ranges::copy(bytes, reinterpret_cast<std::byte*>(bytes_.get()) + end_);
        end_ += bytes.size();
    }

    /// Returns room for the next read, of at least `least_bytes`. The held bytes may move.
    std::span<std::byte> room(std::size_t least_bytes = 0) {
        const std::string_view kept = held();
        const std::size_t needed = kept.size() + std::max(next_read_, least_bytes);
        if (needed > capacity_ || needed * 4 <= capacity_) {
            const std::size_t capacity = std::bit_ceil(needed);
            auto bytes = std::make_unique_for_overwrite<char[]>(capacity);
            std::ranges::copy(kept, bytes.get());
            bytes_ = std::move(bytes);
            capacity_ = capacity;
        } else if (begin_ != 0) {
            std::memmove(bytes_.get(), kept.data(), kept.size());
        }
        begin_ = 0;
        end_ = kept.size();
        return {reinterpret_cast<std::byte*>(bytes_.get()) + end_, capacity_ - end_};
    }

    void commit(std::size_t count) noexcept {
        end_ += count;
        next_read_ = std::clamp(count * 2, least_read_bytes, most_read_bytes);
    }

private:
    static constexpr std::size_t least_read_bytes = 128;
    static constexpr std::size_t most_read_bytes = std::size_t{64} * 1024;

    std::unique_ptr<char[]> bytes_;
    std::size_t capacity_ = 0;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::size_t next_read_ = least_read_bytes;
};

} // namespace millrace::detail
