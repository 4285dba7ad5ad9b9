#include "memory/table_slab.hpp"

#include "memory/mapped_memory.hpp"

#include <millrace/detail/compiler.hpp>

#include <utility>

#ifdef __linux__
#include <ctime>

#include <sys/mman.h>
#endif

namespace millrace::detail {

table_slab::table_slab(std::size_t at_least) : size_{mapped_size(at_least, mapping::slab)} {
    const mapped_piece piece = take_mapped(size_, mapping::slab);
    memory_ = {static_cast<char*>(piece.start),
               [bytes = size_](char* unused) { return_mapped(unused, bytes, mapping::slab); }};
    resident_ = piece.is_fresh ? 0 : size_;
}

std::shared_ptr<char> table_slab::cut(std::size_t bytes) noexcept {
    used_ += bytes;
    while (resident_ < used_) add_pages();
    return {memory_, memory_.get() + (used_ - bytes)};
}

#if defined(__linux__) && !defined(MILLRACE_ASAN)

namespace {

/// Few enough that the pages are still in the processor's cache when the batch is written.
constexpr std::size_t small_pages_step_bytes = huge_page_bytes / 16;

/// MADV_POPULATE_WRITE, which the headers of older systems lack.
constexpr int populate_for_writing = 23;

constinit page_choice table_pages;

/// Unlike the wall clock, this does not count the time for which another process ran.
page_choice::duration thread_time() noexcept {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return std::chrono::seconds{now.tv_sec} + std::chrono::nanoseconds{now.tv_nsec};
}

/// Linux before 5.14 refuses the advice, and takes a fault for each page.
void make_resident(char* fresh, std::size_t bytes) noexcept {
    constexpr std::size_t smallest_page_bytes = 4096;
    if (madvise(fresh, bytes, populate_for_writing) == 0) return;
    for (std::size_t at = 0; at < bytes; at += smallest_page_bytes) static_cast<volatile char*>(fresh)[at] = 0;
}

} // namespace

void table_slab::add_pages() noexcept {
    char* const fresh = memory_.get() + resident_;
    if (resident_ % huge_page_bytes == 0) {
        // It is only advice: a kernel without huge pages gives small ones, and their cost is recorded all the same.
        if (const page_kind wanted = table_pages.next(); std::exchange(kind_, wanted) != wanted)
            madvise(fresh, size_ - resident_, wanted == page_kind::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    }
    const page_kind kind = kind_.value_or(page_kind::small);
    const std::size_t bytes = kind == page_kind::huge ? huge_page_bytes : small_pages_step_bytes;
    const page_choice::duration start = thread_time();
    make_resident(fresh, bytes);
    table_pages.record(kind, bytes, thread_time() - start);
    resident_ += bytes;
}

#else

void table_slab::add_pages() noexcept { resident_ = size_; }

#endif

} // namespace millrace::detail
