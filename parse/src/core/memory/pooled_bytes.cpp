#include "core/memory/pooled_bytes.hpp"

#include <millrace/detail/compiler.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <new>

namespace millrace::detail {
namespace {

constexpr std::size_t smallest_bytes = std::size_t{1} << 15U;
constexpr std::size_t largest_bytes = std::size_t{1} << 24U;
constexpr std::size_t most_kept_bytes = std::size_t{1} << 26U;

struct free_list {
    std::array<void*, 64> pieces;
    std::size_t count;
};

// Trivially destructible, so that a block may be freed during static destruction.
std::mutex pool_mutex;
std::array<free_list, std::bit_width(largest_bytes) + 1> pool{};
std::size_t kept_bytes = 0;

bool is_pooled(std::size_t bytes) noexcept { return bytes >= smallest_bytes && bytes <= largest_bytes; }

} // namespace

pooled_bytes::pooled_bytes(std::size_t at_least) : capacity_{is_pooled(at_least) ? std::bit_ceil(at_least) : at_least} {
    if (is_pooled(capacity_)) {
        const std::lock_guard guard{pool_mutex};
        free_list& list = pool[std::bit_width(capacity_)];
        if (list.count != 0) {
            data_ = list.pieces[--list.count];
            kept_bytes -= capacity_;
            unpoison(data_, capacity_);
            return;
        }
    }
    data_ = ::operator new(capacity_);
}

pooled_bytes::~pooled_bytes() {
    if (is_pooled(capacity_)) {
        const std::lock_guard guard{pool_mutex};
        free_list& list = pool[std::bit_width(capacity_)];
        if (list.count != list.pieces.size() && kept_bytes + capacity_ <= most_kept_bytes) {
            poison(data_, capacity_);
            list.pieces[list.count++] = data_;
            kept_bytes += capacity_;
            return;
        }
    }
    ::operator delete(data_);
}

} // namespace millrace::detail
