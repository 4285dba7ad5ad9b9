#pragma once

#include <millrace/detail/compiler.hpp>

#include <array>
#include <cstddef>
#include <new>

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
        node* next_batch; ///< Set only on the first of a batch.
    };

    frame_pool() = default;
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
        free_list& list = lists_[size_index(bytes)];
        node* frame = list.first;
        if (frame == nullptr) return nullptr;
        unpoison(frame, rounded(bytes));
        list.first = frame->next;
        ++list.room;
        return frame;
    }

    MILLRACE_HOT bool keep(void* frame, std::size_t bytes) noexcept {
        if (bytes > largest_bytes) return false;
        free_list& list = lists_[size_index(bytes)];
        if (list.room == 0) return false;
        auto* const kept = ::new (frame) node;
        kept->next = list.first;
        list.first = kept;
        --list.room;
        poison(kept + 1, rounded(bytes) - sizeof(node)); // The leak checker must be able to follow the links.
        return true;
    }

    /// From a full list.
    node* remove_batch(std::size_t bytes) noexcept {
        free_list& list = lists_[size_index(bytes)];
        node* const first = list.first;
        node* last = first;
        for (std::size_t count = 1; count != batch_length; ++count) last = last->next;
        list = {last->next, batch_length};
        last->next = nullptr;
        return first;
    }

    /// To an empty list.
    void add_batch(node* first, std::size_t bytes) noexcept { lists_[size_index(bytes)] = {first, batch_length}; }

private:
    struct free_list {
        node* first = nullptr;
        std::size_t room = 2 * batch_length;
    };
    std::array<free_list, size_count> lists_;
};

} // namespace millrace::detail
