#pragma once

#include <millrace/parse/memory/slice.hpp>

#include <memory>

namespace millrace::detail {

/// Growable elements whose slices go stale exactly when the elements move or vanish.
template <class T>
    requires std::is_trivially_copyable_v<T>
class checked_storage {
public:
    checked_storage() = default;
    checked_storage(const checked_storage& other) { append({other.data_.get(), other.size_}); }
    checked_storage(checked_storage&& other) noexcept
        : generation_{std::move(other.generation_)}, data_{std::move(other.data_)},
          size_{std::exchange(other.size_, 0)}, capacity_{std::exchange(other.capacity_, 0)} {}
    checked_storage& operator=(checked_storage other) noexcept {
        std::swap(generation_, other.generation_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        return *this;
    }
    ~checked_storage() = default;

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] basic_slice<T> part(std::size_t offset, std::size_t length) const noexcept {
        return {data_.get() + offset, length, generation_.current()};
    }

    /// `more` may lie inside this storage.
    void append(std::span<const T> more) {
        std::unique_ptr<T[]> outgrown;
        if (more.size() > capacity_ - size_) [[unlikely]]
            outgrown = move_to(std::max(size_ + more.size(), capacity_ * 2));
        std::ranges::copy(more, data_.get() + size_);
        size_ += more.size();
    }

    void reserve(std::size_t count) {
        if (count > capacity_) move_to(count);
    }
    void shrink_to_fit() {
        if (size_ != capacity_) move_to(size_);
    }

    /// Makes every slice stale, and keeps the first `count` elements.
    void truncate(std::size_t count) noexcept {
        generation_.advance();
        size_ = count;
    }

private:
    std::unique_ptr<T[]> move_to(std::size_t capacity) {
        generation_.revive();
        auto larger = std::make_unique_for_overwrite<T[]>(capacity);
        std::copy_n(data_.get(), size_, larger.get());
        generation_.advance();
        capacity_ = capacity;
        return std::exchange(data_, std::move(larger));
    }

    generation generation_;
    std::unique_ptr<T[]> data_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

} // namespace millrace::detail
