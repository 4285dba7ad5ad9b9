#include "memory/thread_shard.hpp"

#include <atomic>

namespace millrace::detail {

std::size_t thread_shard() noexcept {
    static constinit std::atomic<std::size_t> threads{0};
    static constinit thread_local std::size_t number = 0;
    if (number == 0) number = threads.fetch_add(1, std::memory_order_relaxed) + 1;
    return number % shard_count;
}

} // namespace millrace::detail
