#pragma once

#include <millrace/runtime/detail/sync.hpp>

#include <memory>

namespace millrace::detail {

/// The meeting point of an item and its turn, so that no thread waits for either: the caller that arrives second
/// continues with the item. Each item has one relay before it and one after it, which it shares with its neighbours.
///
/// R1: the item is handed to exactly one of the two callers.
template <class Item>
class relay {
public:
    /// The first item's turn has come already.
    explicit relay(bool has_turn) noexcept : one_has_come_{has_turn} {}

    /// Returns the item if its turn has come, and otherwise keeps it.
    std::unique_ptr<Item> bring_item(std::unique_ptr<Item> item) noexcept {
        left_ = std::move(item);
        return meet();
    }

    /// Returns the item if it has already been left here, and otherwise null.
    std::unique_ptr<Item> bring_turn() noexcept { return meet(); }

private:
    // The two exchanges pair with each other. The second caller sees the item, or what the turn's last holder did.
    std::unique_ptr<Item> meet() noexcept {
        return one_has_come_.exchange(true, std::memory_order_acq_rel) ? std::move(left_) : nullptr;
    }

    atomic<bool> one_has_come_;
    std::unique_ptr<Item> left_;
};

} // namespace millrace::detail
