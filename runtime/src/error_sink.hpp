#pragma once

#include <cstdio>
#include <exception>
#include <functional>
#include <mutex>

namespace millrace::detail {

/// Where exceptions go that nobody saw. Jobs share it, since a handle may outlive its executor.
class error_sink {
public:
    using handler = std::function<void(std::exception_ptr)>;

    void replace(handler next) {
        const std::lock_guard guard{mutex_};
        handler_.swap(next);
    }

    void report(const std::exception_ptr& failure) noexcept {
        try {
            const std::lock_guard guard{mutex_};
            if (!handler_) std::rethrow_exception(failure);
            handler_(failure);
        } catch (const std::exception& unseen) {
            std::fprintf(stderr, "millrace: unhandled error: %s\n", unseen.what());
        } catch (...) {
            std::fputs("millrace: unhandled error of an unknown type\n", stderr);
        }
    }

private:
    std::recursive_mutex mutex_; ///< A handler may drop the last handle of another failed job.
    handler handler_;
};

} // namespace millrace::detail
