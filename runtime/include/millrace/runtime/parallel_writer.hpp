#pragma once

#include <millrace/error.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <vector>

namespace millrace {

/// Lets any number of jobs add to a list at once, in no set order, up to a fixed number of values. The list belongs to
/// the writer until finish() or the destructor, which cut the list to what was added.
template <std::movable T>
    requires std::default_initializable<T> && (!std::same_as<T, bool>)
class parallel_writer {
public:
    parallel_writer(std::vector<T>& list, std::size_t capacity) : list_{list}, next_{list.size()} {
        if (capacity > list.max_size() - list.size())
            throw usage_error{"this parallel_writer's capacity is more than a vector can hold"};
        list.resize(list.size() + capacity);
        end_ = list.size();
    }
    parallel_writer(const parallel_writer&) = delete;
    parallel_writer& operator=(const parallel_writer&) = delete;
    ~parallel_writer() { finish(); }

    /// Throws millrace::error when the writer is full or finished.
    void push_back(T value) {
        const std::size_t index = next_.fetch_add(1, std::memory_order_relaxed);
        if (index >= end_)
            throw error{"this parallel_writer is full; give it a larger capacity, or use parallel_append"};
        list_[index] = std::move(value);
    }

    /// Call this after the last writing job has ended.
    void finish() noexcept {
        if (end_ != 0)
            list_.erase(list_.begin() +
                            static_cast<std::ptrdiff_t>(std::min(next_.load(std::memory_order_relaxed), end_)),
                        list_.end());
        end_ = 0;
    }

private:
    std::vector<T>& list_;
    std::atomic<std::size_t> next_;
    std::size_t end_ = 0;
};

} // namespace millrace
