#pragma once

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/blocking_work.hpp>
#include <millrace/runtime/detail/external_wait.hpp>

#include <memory>
#include <system_error>

namespace millrace::detail {

class io_backend;
struct io_handle;

struct MILLRACE_API handle_closer {
    void operator()(io_handle* handle) const noexcept;
};
using owned_handle = std::unique_ptr<io_handle, handle_closer>;

enum class io_kind : std::uint8_t {
    open, ///< Opens `target` by its path; `offset` is the open_mode.
    read_at,
    write_at,
    sync,
    wait_readable,
    wait_writable,
    read_next, ///< From where a pipe or a terminal stands.
    write_next,
    receive,
    send,
    accept,  ///< `data` is the io_handle to fill.
    connect, ///< `data` and `size` are the sockaddr.
};

/// One request to a backend. It lives in the awaiting task's frame, so starting it allocates nothing.
class MILLRACE_API io_operation final : public external_wait, public blocking_work {
public:
    io_operation(io_kind what, io_handle* on, const void* bytes = nullptr, std::size_t length = 0,
                 std::uint64_t at = 0) noexcept
        : blocking_work{}, kind{what}, target{on}, data{const_cast<void*>(bytes)}, size{length}, offset{at} {}
    io_operation(io_operation&& other) noexcept
        : io_operation{other.kind, other.target, other.data, other.size, other.offset} {}

    /// What open, accept, read_next and write_next give when they would have had to wait.
    static constexpr std::size_t not_ready = ~std::size_t{0};

    /// The number of bytes moved. Throws io_error or cancelled.
    std::size_t await_resume();

    /// The file or the peer.
    [[nodiscard]] std::string details() const override;

    /// The backend's last touch of the operation.
    void finish(std::size_t count, std::error_code failure = {}) noexcept {
        MILLRACE_ASSERT(!is_complete(), "B1");
        count_ = count;
        failure_ = failure;
        complete();
    }

    io_kind kind;
    io_handle* target;
    void* data;
    std::size_t size;
    std::uint64_t offset;

    atomic<bool> cancel_requested{false};
    bool on_pool = false;
    std::uint32_t submitter = 0; ///< Identifies the thread that submitted the operation to a ring.
    /// These belong to the backend, from start() until the operation is destroyed.
    void* backend_pointer = nullptr;
    std::shared_ptr<void> backend_object;

private:
    void begin() override;
    void abort() noexcept override;

    io_backend* backend_ = nullptr;
    std::size_t count_ = 0;
    std::error_code failure_;
};

} // namespace millrace::detail
