#pragma once

#include <millrace/runtime/detail/sync.hpp>

#include <cstdint>
#include <memory>
#include <new>
#include <span>

namespace millrace::detail {

inline constexpr std::size_t cache_line_bytes = 64;

/// A Chase-Lev deque of pointers. Its owner pushes and pops at the bottom; anyone steals at the top.
///
/// D1: each pushed item is taken exactly once.
/// D2: an outgrown ring stays alive, because a thief may still read it.
///
/// Orders are on the atomics and not on fences, which ThreadSanitizer cannot follow.
template <class T>
class work_deque {
public:
    /// `capacity` is a power of two.
    explicit work_deque(std::int64_t capacity = 256) : owned_{make_ring(capacity)} {
        if (!owned_) throw std::bad_alloc{};
        publish_ring();
    }

    /// Owner only. Adds the items backwards, so that pop() gives them in order. False, and nothing
    /// added, if there is no memory to grow.
    [[nodiscard]] bool push(std::span<T* const> items) noexcept {
        const std::int64_t bottom = bottom_.load(std::memory_order_relaxed);
        const std::int64_t raised = bottom + std::ssize(items);
        // Acquire pairs with a thief's exchange of top_: it has read the slot that we may reuse.
        const std::int64_t top = top_.load(std::memory_order_acquire);
        while (raised - top > mask_ + 1) [[unlikely]] {
            if (!grow(top, bottom)) return false;
        }
        std::int64_t index = raised;
        for (T* item : items) slots_[--index & mask_].store(item, std::memory_order_relaxed);
        // Publishes the slots to steal(). Sequential, as the first half of the wake-up protocol (W1).
        bottom_.store(raised, std::memory_order_seq_cst);
        return true;
    }
    [[nodiscard]] bool push(T* item) noexcept { return push(std::span<T* const>{&item, 1}); }

    /// Owner only. The newest item, or null.
    T* pop() noexcept {
        const std::int64_t bottom = bottom_.load(std::memory_order_relaxed) - 1;
        if (bottom < top_.load(std::memory_order_relaxed)) return nullptr;
        // Pairs with steal(). We write bottom_ and then read top_, and a thief does the reverse; with
        // anything weaker both could take the last item (D1).
        bottom_.store(bottom, std::memory_order_seq_cst);
        std::int64_t top = top_.load(std::memory_order_seq_cst);
        T* item = slots_[bottom & mask_].load(std::memory_order_relaxed);
        if (top < bottom) return item;
        if (top > bottom || !top_.compare_exchange_strong(top, top + 1, std::memory_order_seq_cst)) item = nullptr;
        bottom_.store(bottom + 1, std::memory_order_release);
        return item;
    }

    /// The oldest item, or null if there is none.
    T* steal() noexcept {
        std::int64_t top = top_.load(std::memory_order_seq_cst);
        while (top < bottom_.load(std::memory_order_seq_cst)) {
            T* item = ring_.load(std::memory_order_acquire)->at(top).load(std::memory_order_relaxed);
            if (top_.compare_exchange_strong(top, top + 1, std::memory_order_seq_cst)) return item;
        }
        return nullptr;
    }

    [[nodiscard]] bool empty() const noexcept {
        return top_.load(std::memory_order_seq_cst) >= bottom_.load(std::memory_order_seq_cst);
    }

private:
    struct ring {
        std::int64_t mask = 0;
        std::unique_ptr<atomic<T*>[]> slots;
        std::unique_ptr<ring> outgrown;

        [[nodiscard]] atomic<T*>& at(std::int64_t index) const noexcept {
            return slots[static_cast<std::size_t>(index & mask)];
        }
    };

    static std::unique_ptr<ring> make_ring(std::int64_t capacity) noexcept {
        std::unique_ptr<ring> made{new (std::nothrow) ring};
        if (!made) return nullptr;
        made->mask = capacity - 1;
        made->slots.reset(new (std::nothrow) atomic<T*>[static_cast<std::size_t>(capacity)]);
        return made->slots ? std::move(made) : nullptr;
    }

    [[gnu::noinline]] bool grow(std::int64_t top, std::int64_t bottom) noexcept {
        auto larger = make_ring((owned_->mask + 1) * 2);
        if (!larger) return false;
        for (std::int64_t index = top; index < bottom; ++index) {
            larger->at(index).store(owned_->at(index).load(std::memory_order_relaxed), std::memory_order_relaxed);
        }
        larger->outgrown = std::move(owned_);
        owned_ = std::move(larger);
        publish_ring();
        return true;
    }

    void publish_ring() noexcept {
        slots_ = owned_->slots.get();
        mask_ = owned_->mask;
        ring_.store(owned_.get(), std::memory_order_release);
    }

    alignas(cache_line_bytes) atomic<std::int64_t> top_{0};
    alignas(cache_line_bytes) atomic<std::int64_t> bottom_{0};
    atomic<ring*> ring_{nullptr};
    std::unique_ptr<ring> owned_;
    atomic<T*>* slots_ = nullptr; ///< These two spare the owner a dependent load.
    std::int64_t mask_ = 0;
};

} // namespace millrace::detail
