#pragma once

#include <millrace/runtime/detail/frame_pool.hpp>
#include <millrace/runtime/detail/sync.hpp>

#include <utility>

namespace millrace::detail {

/// Carries batches of free frames from the workers that end tasks to those that start them. Without
/// it, a worker that spawns and one that steals would meet in the heap's lock for every job.
class frame_depot {
public:
    using node = frame_pool::node;

    frame_depot() = default;
    frame_depot(const frame_depot&) = delete;
    frame_depot& operator=(const frame_depot&) = delete;
    ~frame_depot() {
        for (std::size_t bytes = frame_pool::step_bytes; bytes <= frame_pool::largest_bytes;
             bytes += frame_pool::step_bytes) {
            while (node* batch = take(bytes)) free_batch(batch, bytes);
        }
    }

    /// Keeps the batch or, if the depot is full, frees it.
    void put(node* batch, std::size_t bytes) noexcept {
        if (held_bytes() >= most_bytes) {
            free_batch(batch, bytes);
            return;
        }
        const std::lock_guard guard{lock_};
        batch->next_batch = shelf(bytes).exchange(batch, std::memory_order_relaxed);
        held_bytes_.store(held_bytes() + batch_bytes(bytes), std::memory_order_relaxed);
    }

    node* take(std::size_t bytes) noexcept {
        if (shelf(bytes).load(std::memory_order_relaxed) == nullptr) return nullptr;
        const std::lock_guard guard{lock_};
        node* const batch = shelf(bytes).load(std::memory_order_relaxed);
        if (batch == nullptr) return nullptr;
        shelf(bytes).store(batch->next_batch, std::memory_order_relaxed);
        held_bytes_.store(held_bytes() - batch_bytes(bytes), std::memory_order_relaxed);
        return batch;
    }

    [[nodiscard]] std::size_t held_bytes() const noexcept { return held_bytes_.load(std::memory_order_relaxed); }

private:
    static constexpr std::size_t most_bytes = std::size_t{4} << 20U;

    static std::size_t batch_bytes(std::size_t bytes) noexcept {
        return frame_pool::rounded(bytes) * frame_pool::batch_length;
    }
    static void free_batch(node* batch, std::size_t bytes) noexcept {
        while (batch != &frame_pool::bottom) {
            unpoison(batch, frame_pool::rounded(bytes));
            ::operator delete(std::exchange(batch, batch->next));
        }
    }
    std::atomic<node*>& shelf(std::size_t bytes) noexcept { return shelves_[frame_pool::size_index(bytes)]; }

    spin_lock lock_;
    std::atomic<std::size_t> held_bytes_{0};
    std::array<std::atomic<node*>, frame_pool::size_count> shelves_{};
};

} // namespace millrace::detail
