#pragma once

#include <millrace/runtime/detail/sync.hpp>

#include <memory>

namespace millrace::detail {

/// Where an item meets its turn, so that nobody waits for either: whichever of the two comes second goes
/// on with the item. Each item has a relay before it and one after it, which it shares with its neighbours.
///
/// R1: the item is handed to exactly one of the two callers.
template <class Item>
class relay {
public:
    /// The first item's turn has come already.
    explicit relay(bool has_turn) noexcept : one_has_come_{has_turn} {}

    /// Gives the item back if its turn has come, and otherwise keeps it.
    std::unique_ptr<Item> bring_item(std::unique_ptr<Item> item) noexcept {
        left_ = std::move(item);
        return meet();
    }

    /// Gives the item, if it has been left here.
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
