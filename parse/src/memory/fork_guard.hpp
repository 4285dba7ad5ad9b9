#pragma once

#include <mutex>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace millrace::detail {

/// Makes each fork wait for a mutex, so that no child inherits the mutex locked. Define a fork_guard beside the mutex.
/// Whoever holds that mutex must not wait for another mutex that has a fork_guard.
template <std::mutex& Mutex>
struct fork_guard {
    fork_guard() noexcept {
#ifndef _WIN32
        pthread_atfork([] { Mutex.lock(); }, [] { Mutex.unlock(); }, [] { Mutex.unlock(); });
#endif
    }
};

} // namespace millrace::detail
