#include "net/socket_handle.hpp"

#include "net/sockets.hpp"

namespace millrace::detail {
namespace {

bool is_abort(std::error_code failure) noexcept {
#ifdef _WIN32
    if (failure.value() == ERROR_OPERATION_ABORTED) return true;
#endif
    return failure == std::errc::operation_canceled;
}

} // namespace

bool socket_handle::begin_transfer(io_operation& transfer) noexcept {
    if (traffic) traffic->waits.fetch_add(1, std::memory_order_relaxed);
    if (transfer.kind != io_kind::receive || !has_leftovers_.load(std::memory_order_relaxed)) return false;
    const std::lock_guard guard{leftovers_lock_};
    if (has_gap_) {
        transfer.finish(0, failure_);
        return true;
    }
    if (kept_bytes_.held().empty()) return false;
    transfer.finish(kept_bytes_.give({static_cast<std::byte*>(transfer.data), transfer.size}));
    if (kept_bytes_.held().empty()) {
        kept_bytes_ = {};
        has_leftovers_.store(static_cast<bool>(failure_), std::memory_order_relaxed);
    }
    return true;
}

// The system reports a reset or a timeout once, to whichever call comes first, and a clean end after that (U2).
std::error_code socket_handle::end_transfer(const io_operation& transfer, std::size_t count,
                                            std::error_code failure) noexcept {
    if (traffic) {
        traffic->waits.fetch_sub(1, std::memory_order_relaxed);
        if (count != 0) traffic->transfers.fetch_add(1, std::memory_order_relaxed);
    }
    const bool reads = transfer.kind == io_kind::receive;
    if (failure) {
        const bool has_broken = failure == std::errc::connection_reset || failure == std::errc::timed_out;
        if (has_broken || (reads && !is_abort(failure))) fail_for_good(failure);
        return failure;
    }
    if (!reads || count != 0 || transfer.size == 0 || !has_leftovers_.load(std::memory_order_relaxed)) return {};
    const std::lock_guard guard{leftovers_lock_};
    return failure_;
}

void socket_handle::put_back(std::span<const std::byte> bytes) noexcept {
    try {
        const std::lock_guard guard{leftovers_lock_};
        kept_bytes_.put_back(bytes);
        has_leftovers_.store(true, std::memory_order_relaxed);
    } catch (const std::bad_alloc&) {
        // What follows the gap must never be read, so the stream ends here, with a failure.
        fail_for_good(std::make_error_code(std::errc::not_enough_memory));
        const std::lock_guard guard{leftovers_lock_};
        has_gap_ = true;
    }
}

void socket_handle::fail_for_good(std::error_code failure) noexcept {
    const std::lock_guard guard{leftovers_lock_};
    if (!failure_) failure_ = failure;
    has_leftovers_.store(true, std::memory_order_relaxed);
}

} // namespace millrace::detail
