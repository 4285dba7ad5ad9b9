#pragma once

#include <millrace/runtime/result.hpp>
#include <millrace/runtime/task_group.hpp>

#include <memory>
#include <span>

namespace millrace::detail {

/// Bytes that are not cleared first, since whoever asks for them fills them.
class scratch_bytes {
public:
    /// Returns room for `size` bytes. The old content is lost if more memory has to be allocated.
    std::span<std::byte> reset(std::size_t size) {
        if (size > capacity_) {
            data_ = std::make_unique_for_overwrite<std::byte[]>(size);
            capacity_ = size;
        }
        return {data_.get(), size};
    }

private:
    std::unique_ptr<std::byte[]> data_;
    std::size_t capacity_ = 0;
};

/// The jobs that an input runs ahead of its reader. Each job owns what it touches, so the input may be destroyed first.
class work_ahead {
public:
    /// A failure is the job's value: it belongs to whoever reads that far, and must not stop the jobs before it.
    job<result<void>> start(task<void> work) { return jobs_.spawn(as_result(std::move(work))); }

    void cancel() const noexcept { jobs_.cancel(); }

    task<void> close() const {
        jobs_.cancel();
        try {
            co_await jobs_.join();
        } catch (const cancelled&) { // NOLINT(bugprone-empty-catch): the jobs have ended, which is all that counts
        }
    }

private:
    task_group jobs_{false};
};

} // namespace millrace::detail
