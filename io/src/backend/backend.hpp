#pragma once

#include <millrace/io/detail/operation.hpp>
#include <millrace/runtime/detail/driver.hpp>

#include <memory>

namespace millrace::detail {

/// What io_uring, Asio and the simulation each implement.
///
/// B1: each started operation is finished exactly once, when the system has let go of its memory.
class io_backend : public driver {
public:
    io_backend* backend() noexcept final { return this; }

    /// May finish the operation before it returns. If it throws, nothing was started.
    virtual void start(io_operation& operation) = 0;

    /// Asks the system to end an operation early, which may have finished already. Any thread may call it.
    virtual void cancel(io_operation& operation) noexcept = 0;
};

/// Does a file operation on the blocking pool. The operation then handles its own cancellation.
void start_on_pool(io_operation& operation);

/// Moves an operation that a backend has held for a while to the blocking pool. A cancel then waits for the operation.
void continue_on_pool(io_operation& operation);

struct uring_settings {
    unsigned entries = 256;
    /// A cached read up to this size is cheaper as a plain system call. Zero sends everything to the ring.
    std::size_t shortcut_bytes = std::size_t{64} * 1024;
};

/// Throws io_error, with the likely cause, where io_uring is refused.
std::unique_ptr<io_backend> make_uring_backend(std::size_t workers, uring_settings settings = {});

std::unique_ptr<io_backend> make_asio_backend();

} // namespace millrace::detail
