#include "memory/mapped_memory.hpp"

#include "memory/thread_shard.hpp"

#include <millrace/detail/compiler.hpp>
#include <millrace/runtime/detail/tally.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace millrace::detail {
namespace {

constexpr std::size_t largest_cached_buffer_bytes = std::size_t{1} << 24U;
constexpr std::size_t most_cached_buffer_bytes = std::size_t{64} << 20U;
constexpr std::size_t most_cached_slab_bytes = 32 * slab_bytes;

// The memory is mapped because malloc keeps freed pages, and a server would stay as large as its busiest moment. Builds
// with AddressSanitizer use the heap, where alone it sees overruns and leaks.
#if defined(__linux__) && !defined(MILLRACE_ASAN)

void* map_piece(std::size_t bytes, mapping kind) {
    const std::size_t slack = kind == mapping::slab ? huge_page_bytes : 0;
    void* mapped = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc{};
    if (slack == 0) return mapped;
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page_bytes;
    char* const aligned = static_cast<char*>(mapped) + skipped;
    if (skipped != 0) munmap(mapped, skipped);
    munmap(aligned + bytes, slack - skipped);
    return aligned;
}

void unmap_piece(void* piece, std::size_t bytes) noexcept { munmap(piece, bytes); }

bool lend_to_kernel(void* slab) noexcept { return madvise(slab, slab_bytes, MADV_FREE) == 0; }

#else

void* map_piece(std::size_t bytes, mapping /*kind*/) { return ::operator new(bytes); }

void unmap_piece(void* piece, std::size_t bytes) noexcept {
    unpoison(piece, bytes);
    ::operator delete(piece);
}

bool lend_to_kernel(void* /*slab*/) noexcept { return false; }

#endif

/// Holds spare pieces of one size. A thread looks in its own cache line first, so it mostly gets back a piece that is
/// still in its processor's cache.
class spare_pieces {
public:
    void* take() noexcept {
        for (std::size_t step = 0, home = thread_shard() * slots_a_shard; step < slots_.size(); ++step) {
            std::atomic<void*>& slot = slots_[(home + step) % slots_.size()];
            if (slot.load(std::memory_order_relaxed) == nullptr) continue;
            // Pairs with the release in put(): the last owner's writes must not land after ours.
            if (void* piece = slot.exchange(nullptr, std::memory_order_acquire)) return piece;
        }
        return nullptr;
    }

    bool put(void* piece) noexcept {
        for (std::size_t step = 0, home = thread_shard() * slots_a_shard; step < slots_.size(); ++step) {
            std::atomic<void*>& slot = slots_[(home + step) % slots_.size()];
            void* empty = nullptr;
            if (slot.load(std::memory_order_relaxed) == nullptr &&
                slot.compare_exchange_strong(empty, piece, std::memory_order_release, std::memory_order_relaxed))
                return true;
        }
        return false;
    }

    std::atomic<std::uint64_t> wanted_at{0}; ///< Time is counted in evictions.

private:
    static constexpr std::size_t slots_a_shard = 8;
    alignas(64) std::array<std::atomic<void*>, shard_count * slots_a_shard> slots_{};
};

/// Caches pieces of `Sizes` sizes, each twice the size before. When the cache is full, the size that has gone unwanted
/// for longest makes room. The cache is trivially destructible, so that a block may be freed during static destruction.
template <std::size_t Sizes>
class piece_cache {
public:
    constexpr piece_cache(std::size_t least_bytes, std::size_t most_kept_bytes) noexcept
        : least_bytes_{least_bytes}, most_kept_bytes_{most_kept_bytes} {}

    void* take(std::size_t bytes) noexcept {
        spare_pieces& spares = of_size(bytes);
        const std::uint64_t now = evictions_.load(std::memory_order_relaxed) + 1;
        if (spares.wanted_at.load(std::memory_order_relaxed) != now)
            spares.wanted_at.store(now, std::memory_order_relaxed);
        void* const piece = spares.take();
        if (piece != nullptr) forget(bytes);
        return piece;
    }

    bool put(void* piece, std::size_t bytes) noexcept {
        tally_pooled(static_cast<std::ptrdiff_t>(bytes));
        bool has_room = kept_bytes_.fetch_add(bytes, std::memory_order_relaxed) + bytes <= most_kept_bytes_;
        while (!has_room && evict_other_than(bytes))
            has_room = kept_bytes_.load(std::memory_order_relaxed) <= most_kept_bytes_;
        if (has_room && of_size(bytes).put(piece)) return true;
        forget(bytes);
        return false;
    }

private:
    spare_pieces& of_size(std::size_t bytes) noexcept { return sizes_[std::countr_zero(bytes / least_bytes_)]; }

    void forget(std::size_t bytes) noexcept {
        kept_bytes_.fetch_sub(bytes, std::memory_order_relaxed);
        tally_pooled(-static_cast<std::ptrdiff_t>(bytes));
    }

    bool evict_other_than(std::size_t kept_size) noexcept {
        evictions_.fetch_add(1, std::memory_order_relaxed);
        std::array<std::pair<std::uint64_t, std::size_t>, Sizes> by_age;
        for (std::size_t index = 0; index < Sizes; ++index)
            by_age[index] = {sizes_[index].wanted_at.load(std::memory_order_relaxed), least_bytes_ << index};
        std::ranges::sort(by_age);
        for (const auto& [wanted_at, bytes] : by_age) {
            void* const piece = bytes != kept_size ? of_size(bytes).take() : nullptr;
            if (piece == nullptr) continue;
            forget(bytes);
            unmap_piece(piece, bytes);
            return true;
        }
        return false;
    }

    std::size_t least_bytes_;
    std::size_t most_kept_bytes_;
    std::atomic<std::uint64_t> evictions_{0};
    std::array<spare_pieces, Sizes> sizes_{};
    alignas(64) std::atomic<std::size_t> kept_bytes_{0};
};

constinit piece_cache<std::bit_width(largest_cached_buffer_bytes / least_mapped_bytes)> spare_buffers{
    least_mapped_bytes, most_cached_buffer_bytes};
constinit piece_cache<1> spare_slabs{slab_bytes, most_cached_slab_bytes};

bool is_cached(std::size_t bytes, mapping kind) noexcept {
    return kind == mapping::slab ? bytes == slab_bytes : bytes <= largest_cached_buffer_bytes;
}

} // namespace

std::size_t mapped_size(std::size_t at_least, mapping kind) noexcept {
    if (kind == mapping::buffer) return at_least <= largest_cached_buffer_bytes ? std::bit_ceil(at_least) : at_least;
    // A slab is shared by many batches, unless a batch is so large that much of the slab would stay unused.
    return at_least <= slab_bytes / 4 ? slab_bytes
                                      : (at_least + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
}

mapped_piece take_mapped(std::size_t bytes, mapping kind) {
    void* piece = nullptr;
    if (is_cached(bytes, kind)) piece = kind == mapping::slab ? spare_slabs.take(bytes) : spare_buffers.take(bytes);
    if (piece == nullptr) return {map_piece(bytes, kind), true};
    unpoison(piece, bytes);
    return {piece, false};
}

void return_mapped(void* piece, std::size_t bytes, mapping kind) noexcept {
    if (is_cached(bytes, kind)) {
        poison(piece, bytes);
        if (kind == mapping::slab ? lend_to_kernel(piece) && spare_slabs.put(piece, bytes)
                                  : spare_buffers.put(piece, bytes))
            return;
    }
    unmap_piece(piece, bytes);
}

} // namespace millrace::detail
