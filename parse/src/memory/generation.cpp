#include "memory/thread_shard.hpp"

#include <millrace/parse/detail/generation.hpp>

#include <array>
#include <mutex>
#include <string>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace millrace::detail {
namespace {

struct alignas(64) free_cells {
    std::mutex mutex;
    std::atomic<generation_cell*> first{nullptr}; ///< Written under the lock, but also read without it.

    generation_cell* pop() noexcept {
        if (first.load(std::memory_order_relaxed) == nullptr) return nullptr;
        const std::lock_guard guard{mutex};
        generation_cell* const cell = first.load(std::memory_order_relaxed);
        if (cell != nullptr) first.store(cell->next_free, std::memory_order_relaxed);
        return cell;
    }
};

std::array<free_cells, shard_count> cell_shards;

#ifndef _WIN32
// A forked child must not inherit a lock that another thread held.
void lock_cell_shards() noexcept {
    for (free_cells& shard : cell_shards) shard.mutex.lock();
}
void unlock_cell_shards() noexcept {
    for (free_cells& shard : cell_shards) shard.mutex.unlock();
}
[[maybe_unused]] const int cell_fork_handlers =
    pthread_atfork(lock_cell_shards, unlock_cell_shards, unlock_cell_shards);
#endif

} // namespace

generation_cell* acquire_cell() {
    for (std::size_t step = 0, home = thread_shard(); step < shard_count; ++step) {
        if (generation_cell* const cell = cell_shards[(home + step) % shard_count].pop()) return cell;
    }
    return new generation_cell;
}

void release_cell(generation_cell* cell) noexcept {
    cell->value.fetch_add(1, std::memory_order_relaxed);
    free_cells& shard = cell_shards[thread_shard()];
    const std::lock_guard guard{shard.mutex};
    cell->next_free = shard.first.load(std::memory_order_relaxed);
    shard.first.store(cell, std::memory_order_relaxed);
}

void throw_stale_slice() { throw stale_slice{}; }

void throw_out_of_range(std::size_t index, std::size_t size) {
    throw std::out_of_range{"position " + std::to_string(index) + " is out of range: the size is " +
                            std::to_string(size)};
}

} // namespace millrace::detail
