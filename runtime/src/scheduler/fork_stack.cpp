#include "scheduler/fence.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/fork_stack.hpp>
#include <millrace/runtime/detail/promise.hpp>

#include <algorithm>

namespace millrace::detail {
namespace {

constexpr std::size_t first_fork_capacity = 256;

} // namespace

fork_stack::fork_stack() : slots_{new promise_base* [first_fork_capacity] {}}, capacity_{first_fork_capacity} {}
fork_stack::~fork_stack() { delete[] slots_; }

bool fork_stack::push_shared(promise_base& first, std::size_t count) noexcept {
    const std::lock_guard guard{lock_};
    if (!make_room(count)) return false;
    const std::size_t end = end_.load(std::memory_order_relaxed) + count;
    std::size_t index = end;
    for (promise_base* sibling = &first; sibling != nullptr; sibling = sibling->awaiter) slots_[--index] = sibling;
    shared_.store(end, std::memory_order_relaxed);
    // The store is sequentially consistent, as the first half of the wake-up protocol (W1).
    end_.store(end, std::memory_order_seq_cst);
    return true;
}

// Thieves read the slots only under the lock, so the slots may be moved here.
bool fork_stack::make_room(std::size_t count) noexcept {
    const std::size_t end = end_.load(std::memory_order_relaxed);
    if (end + count <= capacity_) return true;
    const std::size_t oldest = oldest_.load(std::memory_order_relaxed);
    const std::size_t capacity = std::max(2 * (first_slot + end - oldest + count), first_fork_capacity);
    auto* const slots = new (std::nothrow) promise_base* [capacity] {};
    if (slots == nullptr) return false;
    std::copy(slots_ + oldest, slots_ + end, slots + first_slot);
    delete[] slots_;
    slots_ = slots;
    capacity_ = capacity;
    if (hiding_limit_ != 0) hiding_limit_ = capacity;
    oldest_.store(first_slot, std::memory_order_relaxed);
    end_.store(first_slot + end - oldest, std::memory_order_release);
    return true;
}

void fork_stack::share_all() noexcept {
    const std::lock_guard guard{lock_};
    shared_.store(end_.load(std::memory_order_relaxed), std::memory_order_seq_cst);
}

void fork_stack::start_hiding() noexcept {
    hiding_limit_ = capacity_;
    // Pairs with a worker that counts itself idle and then reads this. Either it fences all threads
    // before it sleeps, or our next push sees it idle (D4).
    hiding_.store(true, std::memory_order_seq_cst);
}

// take() has lowered end_ already, so it is the index of the wanted fork.
bool fork_stack::take_shared() noexcept {
    const std::lock_guard guard{lock_};
    const std::size_t wanted = end_.load(std::memory_order_relaxed);
    const std::size_t oldest = oldest_.load(std::memory_order_relaxed);
    if (wanted > oldest) {
        shared_.store(std::min(wanted, shared_.load(std::memory_order_relaxed)), std::memory_order_relaxed);
        return true;
    }
    end_.store(first_slot, std::memory_order_relaxed);
    shared_.store(first_slot, std::memory_order_relaxed);
    oldest_.store(first_slot, std::memory_order_relaxed);
    return wanted == oldest;
}

promise_base* fork_stack::pop() noexcept {
    if (const std::size_t end = end_.load(std::memory_order_relaxed); end > oldest_.load(std::memory_order_relaxed)) {
        promise_base* const newest = slots_[end - 1];
        if (take(newest)) return newest;
    }
    if (hiding_limit_ != 0) {
        hiding_limit_ = 0;
        hiding_.store(false, std::memory_order_release);
    }
    return nullptr;
}

promise_base* fork_stack::steal() noexcept {
    if (oldest_.load(std::memory_order_seq_cst) >= shared_.load(std::memory_order_seq_cst)) return nullptr;
    const std::lock_guard guard{lock_};
    const std::size_t oldest = oldest_.load(std::memory_order_relaxed);
    if (oldest >= shared_.load(std::memory_order_relaxed)) return nullptr;
    oldest_.store(oldest + 1, std::memory_order_relaxed);
    MILLRACE_ASSERT(slots_[oldest]->doing.word() == activity::unstarted, "D3");
    return slots_[oldest];
}

promise_base* fork_stack::steal_by_force() noexcept {
    if (empty()) return nullptr;
    share_by_force();
    return steal();
}

void fork_stack::share_by_force() noexcept {
    const std::lock_guard guard{lock_};
    const std::size_t shared = shared_.load(std::memory_order_relaxed);
    const std::size_t claimed = end_.load(std::memory_order_relaxed);
    if (oldest_.load(std::memory_order_relaxed) < shared || claimed <= shared) return;
    shared_.store(claimed, std::memory_order_seq_cst);
    // A take() that missed our claim has lowered end_ by now, and a later take() waits for the lock (D3).
    const std::size_t untaken = fence_all_threads() ? end_.load(std::memory_order_acquire) : shared;
    shared_.store(std::clamp(untaken, shared, claimed), std::memory_order_relaxed);
}

std::size_t fork_stack::size() const noexcept {
    const std::size_t oldest = oldest_.load(std::memory_order_relaxed);
    return std::max(end_.load(std::memory_order_relaxed), oldest) - oldest;
}

} // namespace millrace::detail
