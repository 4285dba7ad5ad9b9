#include "memory/pooled_bytes.hpp"

#include <millrace/detail/compiler.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace millrace::detail {
namespace {

constexpr std::size_t smallest_bytes = std::size_t{1} << 15U;
constexpr std::size_t largest_bytes = std::size_t{1} << 24U;
constexpr std::size_t most_kept_bytes = std::size_t{1} << 26U;

bool is_pooled(std::size_t bytes) noexcept { return bytes >= smallest_bytes && bytes <= largest_bytes; }

struct piece {
    void* data = nullptr;
    std::size_t bytes = 0;
};

/// When it is full the oldest piece goes, so sizes that nobody wants any more cannot crowd the others out.
/// Trivially destructible, so that a block may be freed during static destruction.
class spare_pieces {
public:
    void* take(std::size_t bytes) noexcept {
        const std::lock_guard guard{mutex_};
        for (std::size_t at = count_; at-- != 0;) {
            if (pieces_[at].bytes == bytes) return remove(at).data;
        }
        return nullptr;
    }

    /// Adds `newest`, unless it is empty. Returns a piece that no longer fits, or an empty one.
    piece exchange(piece newest) noexcept {
        const std::lock_guard guard{mutex_};
        if (newest.data != nullptr) {
            pieces_[count_++] = newest;
            kept_bytes_ += newest.bytes;
        }
        return count_ == pieces_.size() || kept_bytes_ > most_kept_bytes ? remove(0) : piece{};
    }

private:
    piece remove(std::size_t at) noexcept {
        const piece removed = pieces_[at];
        std::copy(pieces_.data() + at + 1, pieces_.data() + count_, pieces_.data() + at);
        --count_;
        kept_bytes_ -= removed.bytes;
        return removed;
    }

    std::mutex mutex_;
    std::array<piece, 512> pieces_{}; ///< Oldest first. One slot is always free.
    std::size_t count_ = 0;
    std::size_t kept_bytes_ = 0;
};

spare_pieces pool;

// Mapped, because malloc keeps freed pages, and a server would stay as large as its busiest moment.
// AddressSanitizer sees overruns and leaks only on the heap.
#if defined(__linux__) && !defined(MILLRACE_ASAN)

void* obtain(std::size_t bytes) {
    void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc{};
    return mapped;
}

void give_back(piece unused) noexcept { munmap(unused.data, unused.bytes); }

#else

void* obtain(std::size_t bytes) { return ::operator new(bytes); }

void give_back(piece unused) noexcept {
    unpoison(unused.data, unused.bytes);
    ::operator delete(unused.data);
}

#endif

} // namespace

pooled_bytes::pooled_bytes(std::size_t at_least) : capacity_{is_pooled(at_least) ? std::bit_ceil(at_least) : at_least} {
    if (is_pooled(capacity_)) data_ = pool.take(capacity_);
    if (data_ != nullptr) {
        unpoison(data_, capacity_);
    } else {
        data_ = capacity_ < smallest_bytes ? ::operator new(capacity_) : obtain(capacity_);
    }
}

pooled_bytes::~pooled_bytes() {
    if (capacity_ < smallest_bytes) {
        ::operator delete(data_);
    } else if (capacity_ > largest_bytes) {
        give_back({data_, capacity_});
    } else {
        poison(data_, capacity_);
        for (piece surplus = pool.exchange({data_, capacity_}); surplus.data != nullptr; surplus = pool.exchange({}))
            give_back(surplus);
    }
}

} // namespace millrace::detail
