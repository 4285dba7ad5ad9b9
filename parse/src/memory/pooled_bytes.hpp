#pragma once

#include <millrace/runtime/detail/memory_account.hpp>

#include <cstddef>
#include <utility>

namespace millrace::detail {

/// Owns uninitialised scratch memory. Large pieces come from the cache of mapped memory, and pay for no fresh pages.
/// The memory is charged to the read that allocates it: see `charging`.
class pooled_bytes {
public:
    pooled_bytes() noexcept = default;
    explicit pooled_bytes(std::size_t at_least);
    pooled_bytes(pooled_bytes&& other) noexcept
        : data_{std::exchange(other.data_, nullptr)}, capacity_{std::exchange(other.capacity_, 0)},
          charge_{std::move(other.charge_)} {}
    pooled_bytes& operator=(pooled_bytes other) noexcept {
        std::swap(data_, other.data_);
        std::swap(capacity_, other.capacity_);
        std::swap(charge_, other.charge_);
        return *this;
    }
    ~pooled_bytes();

    template <class T = char>
    [[nodiscard]] T* data() const noexcept {
        return static_cast<T*>(data_);
    }
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

    /// Call this for memory that is handed to the consumer.
    void stop_charging() noexcept { charge_ = {}; }

private:
    void* data_ = nullptr;
    std::size_t capacity_ = 0;
    memory_charge charge_;
};

} // namespace millrace::detail
