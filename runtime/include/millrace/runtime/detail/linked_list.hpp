#pragma once

#include <concepts>

namespace millrace::detail {

/// The links of a linked_list. The list sets them, so a node that never joins a list costs nothing.
template <class Node>
struct list_links {
    Node* previous;
    Node* next;
};

/// A first-in, first-out list of nodes that live elsewhere. It never allocates.
template <class Node>
class linked_list {
public:
    [[nodiscard]] bool empty() const noexcept { return first_ == nullptr; }
    [[nodiscard]] Node* front() const noexcept { return first_; }
    [[nodiscard]] Node* back() const noexcept { return last_; }

    void push_back(Node& node) noexcept
        requires std::derived_from<Node, list_links<Node>>
    {
        node.previous = last_;
        node.next = nullptr;
        (last_ != nullptr ? last_->next : first_) = &node;
        last_ = &node;
    }

    void remove(Node& node) noexcept {
        (node.previous != nullptr ? node.previous->next : first_) = node.next;
        (node.next != nullptr ? node.next->previous : last_) = node.previous;
    }

    Node* pop_front() noexcept {
        Node* node = first_;
        if (node != nullptr) remove(*node);
        return node;
    }

private:
    Node* first_ = nullptr;
    Node* last_ = nullptr;
};

} // namespace millrace::detail
