#pragma once

#include <millrace/export.hpp>

#include <memory>
#include <memory_resource>

namespace millrace {
namespace detail {

struct arena_block;

/// As with assert, the caller's own NDEBUG decides.
#ifdef NDEBUG
#define MILLRACE_DEBUG_BUILD false
#else
#define MILLRACE_DEBUG_BUILD true
#endif

} // namespace detail

/// Memory for one job's temporaries: allocating moves a pointer, and all is freed with the arena.
/// Declare it in the task, before the containers that use it. It takes its blocks from the worker's
/// own cache, and may be held across a suspension. One thread at a time may use it.
///
/// Without NDEBUG, an allocation that has not been deallocated when the arena goes is reported to
/// the executor's error handler, since whatever holds it is about to dangle.
class MILLRACE_API scratch_arena final : public std::pmr::memory_resource {
public:
    explicit scratch_arena(bool reports_survivors = MILLRACE_DEBUG_BUILD) noexcept
        : reports_survivors_{reports_survivors} {}
    scratch_arena(const scratch_arena&) = delete;
    scratch_arena& operator=(const scratch_arena&) = delete;
    ~scratch_arena() override;

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override;
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
    void add_block(std::size_t bytes);

    detail::arena_block* blocks_ = nullptr;
    void* next_ = nullptr;
    std::size_t room_ = 0;
    std::size_t live_count_ = 0;
    std::size_t live_bytes_ = 0;
    bool reports_survivors_;
};

} // namespace millrace
