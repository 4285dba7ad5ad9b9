#pragma once

#include <millrace/detail/assert.hpp>
#include <millrace/detail/compiler.hpp>
#include <millrace/export.hpp>
#include <millrace/runtime/detail/sync.hpp>

#include <cstddef>

namespace millrace::detail {

struct promise_base;

/// One worker's children of when_all that have not started. The owner takes the newest, which bounds
/// memory, and thieves take the oldest, which is likely the largest.
///
///     slots   0 . . . a b c d e . .
///                     ^     ^   ^
///               oldest_  shared_ end_        a, b and c are shared; d and e are hidden
///
/// A shared fork is taken under the lock. A hidden fork is pushed and taken by the owner with no fence, so a thief that
/// wants it must first share it, by fencing all threads.
///
/// D3: each pushed fork is taken exactly once.
/// D4: forks are hidden only while hiding() is true, and a push shares them all if a worker is idle.
class MILLRACE_API fork_stack {
public:
    fork_stack();
    fork_stack(const fork_stack&) = delete;
    fork_stack& operator=(const fork_stack&) = delete;
    ~fork_stack();

    /// Owner only. Pushes all children but the first, so that take() finds them in order. Returns false, having pushed
    /// nothing, unless the stack is hiding and has room. The caller then looks for idle workers.
    template <class Children>
    [[nodiscard]] MILLRACE_HOT bool push_hidden(const Children& children) noexcept {
        const std::size_t end = end_.load(std::memory_order_relaxed) + children.size() - 1;
        if (end > hiding_limit_) return false;
        MILLRACE_ASSERT(children.size() == 1 || hiding(), "D4");
        promise_base** const top = slots_ + end;
        for (std::size_t index = 1; index != children.size(); ++index) *(top - index) = children[index];
        // Pairs with a worker that counts itself idle, fences all threads and then reads end_ (W1).
        store_unfenced(end_, end);
        return true;
    }

    /// Owner only. Takes `wanted` back, if it is the newest fork and no thief has it.
    [[nodiscard]] MILLRACE_HOT bool take(const promise_base* wanted) noexcept {
        const std::size_t newest = end_.load(std::memory_order_relaxed) - 1;
        if (slots_[newest] != wanted) return false;
        // Pairs with share_by_force(). We write end_ and then read shared_, and a thief does the
        // reverse, with a fence for both of us in between. Without it both could take this fork (D3).
        store_unfenced(end_, newest);
        return newest >= shared_.load(std::memory_order_relaxed) || take_shared();
    }

    /// Owner only. Pushes `count` siblings, from `first` on, and shares everything. Returns false, having pushed
    /// nothing, if there is no memory to grow.
    [[nodiscard]] bool push_shared(promise_base& first, std::size_t count) noexcept;
    /// Owner only.
    void share_all() noexcept;
    /// Owner only. Lets later pushes be hidden, until pop() finds the stack empty.
    void start_hiding() noexcept;
    /// Owner only. The newest fork, or null.
    promise_base* pop() noexcept;

    /// The oldest shared fork, or null.
    promise_base* steal() noexcept;
    /// The oldest fork, hidden or not, or null.
    promise_base* steal_by_force() noexcept;

    /// While hiding(), this is certain only after fence_all_threads().
    [[nodiscard]] bool empty() const noexcept {
        return oldest_.load(std::memory_order_seq_cst) >= end_.load(std::memory_order_seq_cst);
    }
    [[nodiscard]] bool hiding() const noexcept { return hiding_.load(std::memory_order_seq_cst); }
    /// An approximate size, for statistics.
    [[nodiscard]] std::size_t size() const noexcept;

private:
    static constexpr std::size_t first_slot = 1; ///< Slot 0 stays null, so take() need not test for empty.

    bool take_shared() noexcept;
    void share_by_force() noexcept;
    bool make_room(std::size_t count) noexcept;

    promise_base** slots_;
    atomic<std::size_t> end_{first_slot};
    atomic<std::size_t> shared_{first_slot};
    std::size_t hiding_limit_ = 0; ///< The capacity while hiding, and otherwise zero.
    atomic<std::size_t> oldest_{first_slot};
    std::size_t capacity_;
    spin_lock lock_;
    atomic<bool> hiding_{false};
};

} // namespace millrace::detail
