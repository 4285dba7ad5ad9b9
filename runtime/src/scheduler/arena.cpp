#include "jobs/error_sink.hpp"
#include "scheduler/scheduler.hpp"

#include <millrace/runtime/arena.hpp>

#include <algorithm>

namespace millrace {

using detail::arena_block;
using detail::block_cache;
using detail::worker;

scratch_arena::~scratch_arena() {
    worker* const self = worker::current();
    if (reports_survivors_ && live_count_ != 0) {
        detail::error_sink prints;
        detail::error_sink& sink = self != nullptr ? *self->owner().errors() : prints;
        try {
            throw usage_error{std::to_string(live_count_) + " allocations of " + std::to_string(live_bytes_) +
                              " bytes in all outlive their arena; destroy what uses an arena before the arena"};
        } catch (...) {
            sink.report(std::current_exception());
        }
    }
    while (blocks_ != nullptr) {
        arena_block* const block = std::exchange(blocks_, blocks_->next);
        if (self == nullptr || !self->blocks.keep(block)) ::operator delete(block);
    }
}

void scratch_arena::add_block(std::size_t bytes) {
    bytes = std::max(bytes + sizeof(arena_block), block_cache::block_bytes);
    worker* const self = worker::current();
    void* memory = self != nullptr && bytes == block_cache::block_bytes ? self->blocks.take() : nullptr;
    if (memory == nullptr) memory = ::operator new(bytes);
    blocks_ = ::new (memory) arena_block{blocks_, bytes};
    next_ = blocks_ + 1;
    room_ = bytes - sizeof(arena_block);
}

void* scratch_arena::do_allocate(std::size_t bytes, std::size_t alignment) {
    if (bytes > std::numeric_limits<std::size_t>::max() / 4) throw std::bad_alloc{};
    while (std::align(alignment, bytes, next_, room_) == nullptr) add_block(bytes + alignment);
    ++live_count_;
    live_bytes_ += bytes;
    room_ -= bytes;
    return std::exchange(next_, static_cast<char*>(next_) + bytes);
}

void scratch_arena::do_deallocate(void* /*memory*/, std::size_t bytes, std::size_t /*alignment*/) {
    --live_count_;
    live_bytes_ -= bytes;
}

} // namespace millrace
