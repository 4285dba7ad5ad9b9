#pragma once

// These functions turn an operation into a submission entry, and interpret its completion.

#include <millrace/io/detail/operation.hpp>

#include <liburing.h>

namespace millrace::detail {

/// The calling thread must be the one to submit the entry.
void prepare_entry(io_uring_sqe& entry, io_operation& operation) noexcept;

/// Whether the operation may wait for others to share its system call.
bool suits_batching(const io_operation& operation) noexcept;

enum class verdict : std::uint8_t {
    finished,
    retry,
    needs_a_thread, ///< The kernel could not start a thread for the operation.
};
verdict judge_result(const io_operation& operation, int result) noexcept;

void finish_with(io_operation& operation, int result) noexcept;

} // namespace millrace::detail
