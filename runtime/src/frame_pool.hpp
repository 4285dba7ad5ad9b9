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
    frame_pool() = default;
    frame_pool(const frame_pool&) = delete;
    frame_pool& operator=(const frame_pool&) = delete;
    ~frame_pool() {
        for (std::size_t bytes = step_bytes; bytes <= largest_bytes; bytes += step_bytes) {
            while (void* frame = take(bytes)) ::operator delete(frame);
        }
    }

    static std::size_t rounded(std::size_t bytes) noexcept { return (bytes + step_bytes - 1) & ~(step_bytes - 1); }

    void* take(std::size_t bytes) noexcept {
        if (bytes > largest_bytes) return nullptr;
        free_list& list = lists_[(bytes - 1) / step_bytes];
        node* frame = list.first;
        if (frame == nullptr) return nullptr;
        unpoison(frame, rounded(bytes));
        list.first = frame->next;
        --list.length;
        return frame;
    }

    bool keep(void* frame, std::size_t bytes) noexcept {
        if (bytes > largest_bytes) return false;
        free_list& list = lists_[(bytes - 1) / step_bytes];
        if (list.length == longest_list) return false;
        list.first = ::new (frame) node{list.first};
        ++list.length;
        poison(list.first + 1, rounded(bytes) - sizeof(node)); // The leak checker must be able to follow the link.
        return true;
    }

private:
    static constexpr std::size_t step_bytes = 64;
    static constexpr std::size_t largest_bytes = 2048;
    static constexpr std::size_t longest_list = 256;

    struct node {
        node* next;
    };
    struct free_list {
        node* first = nullptr;
        std::size_t length = 0;
    };
    std::array<free_list, largest_bytes / step_bytes> lists_;
};

} // namespace millrace::detail
