#pragma once

#include <millrace/runtime/detail/promise.hpp>

namespace millrace::detail {

/// The queue for tasks that come from outside the workers. It never allocates.
class alignas(cache_line_bytes) injector {
public:
    void push(promise_base& task) noexcept {
        task.next_queued = nullptr;
        const std::lock_guard guard{lock_};
        (last_ != nullptr ? last_->next_queued : first_) = &task;
        last_ = &task;
        // The store is sequentially consistent, as the first half of the wake-up protocol (W1).
        size_.store(size_.load(std::memory_order_relaxed) + 1, std::memory_order_seq_cst);
    }

    promise_base* pop() noexcept {
        if (empty()) return nullptr;
        const std::lock_guard guard{lock_};
        promise_base* task = first_;
        if (task == nullptr) return nullptr;
        first_ = task->next_queued;
        if (first_ == nullptr) last_ = nullptr;
        size_.store(size_.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
        return task;
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_.load(std::memory_order_seq_cst); }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

private:
    spin_lock lock_;
    atomic<std::size_t> size_{0};
    promise_base* first_ = nullptr;
    promise_base* last_ = nullptr;
};

} // namespace millrace::detail
