#include "memory/fresh_pages.hpp"

#include "memory/mapped_memory.hpp"

#include <millrace/detail/compiler.hpp>

#include <utility>

#ifdef __linux__
#include <ctime>

#include <sys/mman.h>
#include <unistd.h>
#endif

namespace millrace::detail {
namespace {

std::span<char> whole_pages_in(std::span<char> memory, std::size_t page_bytes) noexcept {
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory.data()) % page_bytes;
    if (memory.size() < skipped) return {};
    return memory.subspan(skipped, (memory.size() - skipped) / page_bytes * page_bytes);
}

} // namespace

fresh_pages::fresh_pages(std::span<char> memory) noexcept : left_{whole_pages_in(memory, huge_page_bytes)} {}

#if defined(__linux__) && !defined(MILLRACE_ASAN)

namespace {

/// The step is small enough that the pages are still in the processor's cache when the batch is written.
constexpr std::size_t small_pages_step_bytes = huge_page_bytes / 16;

/// This is MADV_POPULATE_WRITE, which the headers of older systems lack.
constexpr int populate_for_writing = 23;

constinit page_choice table_pages;

/// Unlike the wall clock, this does not count the time for which another process ran.
page_choice::duration thread_time() noexcept {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return std::chrono::seconds{now.tv_sec} + std::chrono::nanoseconds{now.tv_nsec};
}

/// Linux before 5.14 refuses the advice, and then each page is touched, at the cost of a fault.
void make_resident(char* fresh, std::size_t bytes) noexcept {
    constexpr std::size_t smallest_page_bytes = 4096;
    if (madvise(fresh, bytes, populate_for_writing) == 0) return;
    for (std::size_t at = 0; at < bytes; at += smallest_page_bytes) static_cast<volatile char*>(fresh)[at] = 0;
}

} // namespace

void fresh_pages::add_pages() noexcept {
    char* const fresh = left_.data();
    if (left_.size() % huge_page_bytes == 0) {
        // madvise() is only advice: a kernel without huge pages gives small pages, and their cost is recorded all the
        // same.
        if (const page_kind wanted = table_pages.next(); std::exchange(kind_, wanted) != wanted)
            madvise(fresh, left_.size(), wanted == page_kind::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    }
    const page_kind kind = kind_.value_or(page_kind::small);
    const std::size_t bytes = kind == page_kind::huge ? huge_page_bytes : small_pages_step_bytes;
    const page_choice::duration start = thread_time();
    make_resident(fresh, bytes);
    table_pages.record(kind, bytes, thread_time() - start);
    left_ = left_.subspan(bytes);
}

void discard_pages(std::span<char> unused) noexcept {
    const std::span<char> pages = whole_pages_in(unused, static_cast<std::size_t>(sysconf(_SC_PAGESIZE)));
    if (!pages.empty()) madvise(pages.data(), pages.size(), MADV_DONTNEED);
}

#else

void fresh_pages::add_pages() noexcept {
    left_ = {};
    kind_.reset();
}

void discard_pages(std::span<char> /*unused*/) noexcept {}

#endif

} // namespace millrace::detail
