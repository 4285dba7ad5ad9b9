#include "codec/blocking_reader.hpp"

namespace millrace::detail {

bool blocking_reader::read(std::uint64_t offset, std::span<std::byte> into) noexcept {
    if (from_.can_read_blocking) {
        try {
            from_.read_blocking(offset, into);
        } catch (...) {
            failure_ = std::current_exception();
        }
        return !failure_;
    }
    {
        const monitor::guard waking{asking_};
        request_ = {offset, into};
    }
    std::unique_lock lock{answering_};
    answered_.wait(lock, [this] { return std::exchange(has_answer_, false) || failure_; });
    return !failure_;
}

task<void> blocking_reader::run_beside_reads(task<void> calls) {
    if (from_.can_read_blocking) co_return co_await calls;
    std::exception_ptr failure;
    co_await when_all(serve_reads(), end_after(std::move(calls), failure));
    if (failure) std::rethrow_exception(failure);
}

// A failure that left this task would cancel serve_reads(), and would then pass for that cancel.
task<void> blocking_reader::end_after(task<void> calls, std::exception_ptr& failure) {
    try {
        co_await calls;
    } catch (...) {
        failure = std::current_exception();
    }
    const monitor::guard waking{asking_};
    has_ended_ = true;
}

// A cancel ends this task too, and the library learns of it as a read that failed.
task<void> blocking_reader::serve_reads() {
    for (;;) {
        std::optional<request> next;
        const auto take_news = [&] {
            if (!request_ && !has_ended_) return false;
            next = std::exchange(request_, std::nullopt);
            return true;
        };
        std::exception_ptr failure;
        try {
            co_await asking_.until(take_news);
            if (!next) co_return;
            if (!next->into.empty()) co_await from_.read(next->offset, next->into);
        } catch (...) {
            failure = std::current_exception();
        }
        answer(failure);
        if (failure) co_return;
    }
}

void blocking_reader::answer(std::exception_ptr failure) noexcept {
    const std::lock_guard lock{answering_};
    has_answer_ = true;
    failure_ = std::move(failure);
    answered_.notify_one();
}

} // namespace millrace::detail
