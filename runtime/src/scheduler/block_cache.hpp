#pragma once

#include <millrace/detail/compiler.hpp>
#include <millrace/runtime/detail/worker_core.hpp>

#include <cstddef>
#include <new>
#include <utility>

namespace millrace::detail {

struct alignas(std::max_align_t) arena_block {
    arena_block* next;
    std::size_t bytes; ///< With this header.
};

/// One worker's spare arena blocks, all of the usual size.
class block_cache {
public:
    static constexpr std::size_t block_bytes = std::size_t{64} * 1024;

    block_cache() = default;
    block_cache(const block_cache&) = delete;
    block_cache& operator=(const block_cache&) = delete;
    ~block_cache() {
        while (arena_block* block = take()) ::operator delete(block);
    }

    arena_block* take() noexcept {
        if (first_ == nullptr) return nullptr;
        count_.set(count_.value() - 1);
        unpoison(first_, block_bytes);
        return std::exchange(first_, first_->next);
    }

    bool keep(arena_block* block) noexcept {
        if (block->bytes != block_bytes || count_.value() == most_blocks) return false;
        count_.add();
        block->next = std::exchange(first_, block);
        poison(block + 1, block_bytes - sizeof *block);
        return true;
    }

    [[nodiscard]] std::uint64_t held_bytes() const noexcept { return count_.value() * block_bytes; }

private:
    static constexpr std::size_t most_blocks = 128;

    arena_block* first_ = nullptr;
    counter count_;
};

} // namespace millrace::detail
