#pragma once

#include <millrace/io/detail/operation.hpp>

#include <utility>

namespace millrace::detail {

/// Sleeps in the order of their deadlines: a pairing heap that is linked through the operations.
///
/// The kernel would search a list of all its timeouts for each one that is cancelled, and a server
/// cancels one for each request. Here, adding and cancelling a recent sleep take constant time.
class sleepers {
public:
    [[nodiscard]] io_operation* earliest() const noexcept { return root_; }

    [[nodiscard]] bool holds(io_operation& sleep) const noexcept {
        return &sleep == root_ || previous(sleep) != nullptr;
    }

    void add(io_operation& sleep) noexcept { root_ = merge(root_, &sleep); }

    void remove(io_operation& sleep) noexcept {
        io_operation* const orphans = merge_siblings(std::exchange(sleep.first_later, nullptr));
        if (&sleep == root_) {
            root_ = orphans;
            return;
        }
        io_operation& before = *as_sleep(previous(sleep));
        if (before.first_later == &sleep) {
            before.first_later = as_sleep(next(sleep));
        } else {
            next(before) = next(sleep);
        }
        if (next(sleep) != nullptr) next(sleep)->previous = &before;
        previous(sleep) = next(sleep) = nullptr;
        root_ = merge(root_, orphans);
    }

private:
    // A node's `first_later` is its first child, and `next` its sibling. `previous` is the sibling
    // before it, or for a first child its parent. A root has neither.
    static blocking_work*& next(blocking_work& sleep) noexcept { return sleep.next; }
    static blocking_work*& previous(blocking_work& sleep) noexcept { return sleep.previous; }
    static io_operation* as_sleep(blocking_work* link) noexcept { return static_cast<io_operation*>(link); }

    static io_operation* merge(io_operation* first, io_operation* second) noexcept {
        if (first == nullptr || second == nullptr) return first != nullptr ? first : second;
        if (second->offset < first->offset) std::swap(first, second);
        previous(*second) = first;
        next(*second) = std::exchange(first->first_later, second);
        if (next(*second) != nullptr) next(*second)->previous = second;
        return first;
    }

    static io_operation* detach_first(io_operation*& siblings) noexcept {
        io_operation* const first = siblings;
        if (first == nullptr) return nullptr;
        siblings = as_sleep(next(*first));
        previous(*first) = next(*first) = nullptr;
        return first;
    }

    // In pairs from the left, and then all from the right, which keeps removal logarithmic on average.
    static io_operation* merge_siblings(io_operation* siblings) noexcept {
        io_operation* pairs = nullptr;
        while (io_operation* first = detach_first(siblings)) {
            io_operation* const pair = merge(first, detach_first(siblings));
            next(*pair) = std::exchange(pairs, pair);
        }
        io_operation* all = nullptr;
        while (io_operation* pair = detach_first(pairs)) all = merge(all, pair);
        return all;
    }

    io_operation* root_ = nullptr;
};

} // namespace millrace::detail
