#include "scheduler/fence.hpp"

#include <atomic>
#include <cstdint>

#ifdef _WIN32
#include <windows.h>
#elif defined(__linux__)
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define MILLRACE_KNOWS_SINGLE_THREADED
#endif

namespace millrace::detail {
namespace {

enum class fence_support : std::uint8_t { unknown, works, refused };
std::atomic<fence_support> thread_fences{fence_support::unknown};

#ifdef _WIN32
bool register_for_fences() noexcept { return true; }
bool fence_through_system() noexcept {
    FlushProcessWriteBuffers();
    return true;
}
#elif defined(__linux__)
bool register_for_fences() noexcept {
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}
bool fence_through_system() noexcept { return syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0; }
#else
bool register_for_fences() noexcept { return false; }
bool fence_through_system() noexcept { return false; }
#endif

} // namespace

bool can_fence_all_threads() noexcept { return thread_fences.load(std::memory_order_acquire) == fence_support::works; }

void prepare_to_fence_all_threads() noexcept {
    fence_support before = thread_fences.load(std::memory_order_acquire);
    if (before != fence_support::unknown) return;
    thread_fences.compare_exchange_strong(before,
                                          register_for_fences() ? fence_support::works : fence_support::refused);
}

void prepare_to_fence_all_threads_if_quick() noexcept {
#ifdef MILLRACE_KNOWS_SINGLE_THREADED
    if (__libc_single_threaded != 0) prepare_to_fence_all_threads();
#endif
}

bool fence_all_threads() noexcept {
    if (!can_fence_all_threads()) return false;
    if (fence_through_system()) return true;
    thread_fences.store(fence_support::refused, std::memory_order_release); // A seccomp filter has come since.
    return false;
}

} // namespace millrace::detail
