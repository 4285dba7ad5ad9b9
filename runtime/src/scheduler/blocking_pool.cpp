#include "scheduler/blocking_pool.hpp"

#include "scheduler/platform.hpp"
#include "scheduler/scheduler.hpp"

#include <system_error>

namespace millrace::detail {

void blocking_pool::submit(blocking_work& work) {
    if (most_threads_ == 0 && !defers_) {
        work.run(work);
        return;
    }
    {
        const std::lock_guard guard{mutex_};
        if (queued_ >= idle_ && threads_.size() < most_threads_) {
            try {
                threads_.emplace_back([this] { serve(); });
                name_thread(threads_.back().native_handle(), "millrace-block");
            } catch (const std::system_error& cause) {
                if (threads_.empty())
                    throw error{std::string{"cannot start a thread for blocking work: "} + cause.what()};
            }
        }
        work.queued = true;
        queue_.push_back(work);
        ++queued_;
    }
    wake_.notify_one();
}

bool blocking_pool::withdraw(blocking_work& work) noexcept {
    const std::lock_guard guard{mutex_};
    if (!std::exchange(work.queued, false)) return false;
    queue_.remove(work);
    --queued_;
    return true;
}

void blocking_pool::run_queued(std::size_t position) noexcept {
    blocking_work* work = queue_.front();
    for (; position != 0; --position) work = work->next;
    withdraw(*work);
    work->run(*work);
}

void blocking_pool::serve() noexcept {
    std::unique_lock lock{mutex_};
    for (;;) {
        ++idle_;
        wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
        --idle_;
        blocking_work* work = queue_.pop_front();
        if (work == nullptr) return;
        work->queued = false;
        --queued_;
        lock.unlock();
        work->run(*work);
        lock.lock();
    }
}

void blocking_pool::stop() noexcept {
    {
        const std::lock_guard guard{mutex_};
        stopping_ = true;
    }
    wake_.notify_all();
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
}

void submit_blocking(scheduler& owner, blocking_work& work) { owner.blocking().submit(work); }
bool withdraw_blocking(scheduler& owner, blocking_work& work) noexcept { return owner.blocking().withdraw(work); }

} // namespace millrace::detail
