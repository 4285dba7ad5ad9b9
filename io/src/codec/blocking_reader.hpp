#pragma once

#include <millrace/io/detail/input.hpp>
#include <millrace/runtime/detail/monitor.hpp>
#include <millrace/runtime/result.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/when_all.hpp>

#include <condition_variable>
#include <mutex>

namespace millrace::detail {

/// Lets a library that reads through a blocking callback use an input that has a size. The library runs on the
/// blocking pool. If only a task can read the input, a task waits beside the library and reads for it.
class blocking_reader {
public:
    explicit blocking_reader(input& from) noexcept : from_{from} {}

    /// Runs `calls`, which may use read(). The failure of a read takes the place of whatever `calls` throws.
    template <std::invocable Calls>
    task<void> run(Calls& calls) {
        task<void> blocking = run_blocking(std::ref(calls));
        const result<void> ended = co_await as_result(run_beside_reads(std::move(blocking)));
        if (failure_) std::rethrow_exception(failure_);
        ended.value();
    }

    /// Fills `into`, or returns false.
    bool read(std::uint64_t offset, std::span<std::byte> into) noexcept;

private:
    struct request {
        std::uint64_t offset;
        std::span<std::byte> into;
    };

    task<void> run_beside_reads(task<void> calls);
    task<void> end_after(task<void> calls, std::exception_ptr& failure);
    task<void> serve_reads();
    void answer(std::exception_ptr failure) noexcept;

    input& from_;

    monitor asking_{"a library's next read"};
    std::optional<request> request_;
    bool has_ended_ = false;

    std::mutex answering_;
    std::condition_variable answered_;
    bool has_answer_ = false;
    std::exception_ptr failure_; ///< Once it is set, every read fails at once.
};

} // namespace millrace::detail
