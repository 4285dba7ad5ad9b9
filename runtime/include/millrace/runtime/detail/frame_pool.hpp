#pragma once

#include <millrace/detail/compiler.hpp>
#include <millrace/export.hpp>

#include <array>
#include <cstddef>
#include <new>
#include <utility>

namespace millrace::detail {

/// One worker's bounded free lists of coroutine frames. A frame is an ordinary allocation of a
/// rounded size, so it can go to another worker's lists, or to the heap after every worker has gone.
class frame_pool {
public:
    static constexpr std::size_t step_bytes = 64;
    static constexpr std::size_t largest_bytes = 2048;
    static constexpr std::size_t size_count = largest_bytes / step_bytes;
    /// Half of a full list: what moves between workers at once.
    static constexpr std::size_t batch_length = 128;

    struct node {
        node* next;
        /// How many more frames fit above this frame. The count is kept here and not in the list, so that take() need
        /// not count.
        std::size_t room;
        node* next_batch; ///< Set only on the first of a batch.
    };

    /// Every list and every batch ends with this sentinel. It is the only node whose `next` is null, and it is never
    /// written.
    MILLRACE_API static node bottom;

    frame_pool() noexcept { lists_.fill(&bottom); }
    frame_pool(const frame_pool&) = delete;
    frame_pool& operator=(const frame_pool&) = delete;
    ~frame_pool() {
        for (std::size_t bytes = step_bytes; bytes <= largest_bytes; bytes += step_bytes) {
            while (void* frame = take(bytes)) ::operator delete(frame);
        }
    }

    static std::size_t rounded(std::size_t bytes) noexcept { return (bytes + step_bytes - 1) & ~(step_bytes - 1); }
    static std::size_t size_index(std::size_t bytes) noexcept { return (bytes - 1) / step_bytes; }

    MILLRACE_HOT void* take(std::size_t bytes) noexcept {
        if (bytes > largest_bytes) return nullptr;
        node*& top = lists_[size_index(bytes)];
        node* const frame = top;
        if (frame->next == nullptr) return nullptr;
        unpoison(frame, rounded(bytes));
        top = frame->next;
        return frame;
    }

    MILLRACE_HOT bool keep(void* frame, std::size_t bytes) noexcept {
        if (bytes > largest_bytes) return false;
        node*& top = lists_[size_index(bytes)];
        node* const below = top;
        const std::size_t room = below->room;
        if (room == 0) return false;
        auto* const kept = ::new (frame) node;
        kept->next = below;
        kept->room = room - 1;
        top = kept;
        poison(kept + 1, rounded(bytes) - sizeof(node)); // The leak checker must be able to follow the links.
        return true;
    }

    /// Removes the older half of a full list.
    node* remove_batch(std::size_t bytes) noexcept {
        node** link = &lists_[size_index(bytes)];
        for (std::size_t count = 0; count != batch_length; ++count, link = &(*link)->next)
            (*link)->room += batch_length;
        return std::exchange(*link, &bottom);
    }

    /// Adds a batch to a list, which must be empty.
    void add_batch(node* first, std::size_t bytes) noexcept { lists_[size_index(bytes)] = first; }

private:
    std::array<node*, size_count> lists_;
};

} // namespace millrace::detail
