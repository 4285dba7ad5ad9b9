#pragma once

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/sync.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

namespace millrace::detail {

/// A growing ring of pointers, first in, first out. Only its owner pushes; anyone takes.
///
/// D1: each pushed item is taken exactly once.
/// D2: an outgrown ring stays alive, because a thief may still read it.
///
/// Orders are on the atomics and not on fences, which ThreadSanitizer cannot follow.
template <class T>
class work_queue {
public:
    /// `capacity` is a power of two.
    explicit work_queue(std::int64_t capacity = 256) : owned_{make_ring(capacity)} {
        if (!owned_) throw std::bad_alloc{};
        ring_.store(owned_.get(), std::memory_order_release);
    }

    /// Owner only. Returns false, having added nothing, if there is no memory to grow.
    [[nodiscard]] bool push(std::span<T* const> items) noexcept {
        std::int64_t back = back_.load(std::memory_order_relaxed);
        const auto fits = [&] { return back + std::ssize(items) - known_front_ <= owned_->mask + 1; };
        while (!fits()) [[unlikely]] {
            // Acquire pairs with a taker's exchange of front_: it has read the slots that we may reuse.
            known_front_ = front_.load(std::memory_order_acquire);
            if (!fits() && !grow(back)) return false;
        }
        for (T* item : items) owned_->at(back++).store(item, std::memory_order_relaxed);
        // Publishes the slots to takers. The store is sequentially consistent, as the first half of the wake-up
        // protocol (W1).
        back_.store(back, std::memory_order_seq_cst);
        return true;
    }
    [[nodiscard]] bool push(T* item) noexcept { return push(std::span<T* const>{&item, 1}); }

    /// Takes the older half, rounded up, or as much of it as fits. Gives the part of `into` that it filled.
    std::span<T*> take_half(std::span<T*> into) noexcept {
        std::int64_t front = front_.load(std::memory_order_seq_cst);
        for (;;) {
            const std::int64_t count =
                std::min<std::int64_t>((back_.load(std::memory_order_seq_cst) - front + 1) / 2, std::ssize(into));
            MILLRACE_ASSERT(count >= 0, "D1"); // The front was read first, and never passes the back.
            if (count == 0) return {};
            const ring& slots = *ring_.load(std::memory_order_acquire);
            const std::span<T*> taken = into.first(static_cast<std::size_t>(count));
            std::int64_t index = front;
            for (T*& item : taken) item = slots.at(index++).load(std::memory_order_relaxed);
            if (front_.compare_exchange_strong(front, index, std::memory_order_seq_cst)) return taken;
        }
    }

    /// The oldest item, or null if there is none.
    T* take() noexcept {
        T* oldest = nullptr;
        return take_half({&oldest, 1}).empty() ? nullptr : oldest;
    }

    [[nodiscard]] std::size_t size() const noexcept {
        const std::int64_t front = front_.load(std::memory_order_seq_cst);
        return static_cast<std::size_t>(back_.load(std::memory_order_seq_cst) - front);
    }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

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

    [[gnu::noinline]] bool grow(std::int64_t back) noexcept {
        auto larger = make_ring((owned_->mask + 1) * 2);
        if (!larger) return false;
        for (std::int64_t index = known_front_; index < back; ++index) {
            larger->at(index).store(owned_->at(index).load(std::memory_order_relaxed), std::memory_order_relaxed);
        }
        MILLRACE_ASSERT(ring_.load(std::memory_order_relaxed) == owned_.get(), "D2");
        larger->outgrown = std::move(owned_);
        owned_ = std::move(larger);
        ring_.store(owned_.get(), std::memory_order_release);
        return true;
    }

    alignas(cache_line_bytes) atomic<std::int64_t> front_{0};
    alignas(cache_line_bytes) atomic<std::int64_t> back_{0};
    atomic<ring*> ring_{nullptr};
    std::unique_ptr<ring> owned_;
    std::int64_t known_front_ = 0; ///< Spares the owner a look at the takers' cache line.
};

} // namespace millrace::detail
