#include "backend/backend.hpp"
#include "native.hpp"
#include "net/socket_handle.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/runtime/detail/tally.hpp>

#include <limits>

namespace millrace::detail {
namespace {

struct io_wording {
    const char* action; ///< After "cannot".
    const char* wait;   ///< After "waits for", and before the path.
};

io_wording wording_of(io_kind kind) noexcept {
    switch (kind) {
    case io_kind::open: return {"open", "the opening of"};
    case io_kind::read_at:
    case io_kind::read_next: return {"read", "a read of"};
    case io_kind::write_at:
    case io_kind::write_next:
    case io_kind::send: return {"write", "a write to"};
    case io_kind::sync: return {"sync", "a sync of"};
    case io_kind::wait_readable: return {"wait", "something to read from"};
    case io_kind::wait_writable: return {"wait", "room to write to"};
    case io_kind::receive: return {"read", "a read from"};
    case io_kind::accept: return {"accept", "a client of"};
    case io_kind::connect: break;
    }
    return {"connect", "a connection to"};
}

void tally_end(io_kind kind, std::size_t bytes) noexcept {
    tally(io_tally::ended);
    if (kind == io_kind::read_at || kind == io_kind::read_next || kind == io_kind::receive)
        tally(io_tally::bytes_read, bytes);
    if (kind == io_kind::write_at || kind == io_kind::write_next || kind == io_kind::send)
        tally(io_tally::bytes_written, bytes);
}

bool is_transfer_on_stream(io_kind kind) noexcept { return kind == io_kind::receive || kind == io_kind::send; }

} // namespace

void throw_io_error(std::error_code code, const std::filesystem::path& path, std::string_view action) {
    throw io_error{code, path, "cannot " + std::string{action} + ": " + code.message()};
}

void start_on_pool(io_operation& operation) {
    operation.on_pool = true;
    continue_on_pool(operation);
}

void continue_on_pool(io_operation& operation) {
    operation.run = [](blocking_work& work) noexcept { native::perform(static_cast<io_operation&>(work)); };
    submit_blocking(operation.owner(), operation);
}

void io_operation::begin() {
    backend_ = driver_of(owner()).backend();
    if (backend_ == nullptr)
        throw usage_error{"this task runs on a bare executor, which has no I/O; use a millrace::context"};
    if (target == nullptr) throw usage_error{"this file or socket has been closed or moved from"};
    if (target->is_socket && socket_handle::of(*target).simulated_by != backend_->simulated())
        throw usage_error{"a simulation's socket works only in that simulation, and no other socket does"};
    describe(wording_of(kind).wait);
    // To the system, an offset with every bit set would mean "wherever the file stands".
    if (offset > std::uint64_t{std::numeric_limits<std::int64_t>::max()}) {
        finish(0, std::make_error_code(std::errc::invalid_argument));
    } else if (!is_transfer_on_stream(kind) || !socket_handle::of(*target).begin_transfer(*this)) {
        backend_->start(*this);
    }
    tally(io_tally::started);
}

std::string io_operation::details() const { return target != nullptr ? printable_path(target->path) : std::string{}; }

void io_operation::abort() noexcept {
    cancel_requested.store(true, std::memory_order_relaxed);
    if (!on_pool) {
        backend_->cancel(*this);
    } else if (withdraw_blocking(owner(), *this)) {
        finish(0, std::make_error_code(std::errc::operation_canceled));
    }
}

std::size_t io_operation::await_resume() {
    settle();
    tally_end(kind, count_);
    if (is_transfer_on_stream(kind)) failure_ = socket_handle::of(*target).end_transfer(*this, count_, failure_);
    if (kind == io_kind::receive && count_ != 0 && !wins_races()) {
        socket_handle::of(*target).put_back({static_cast<const std::byte*>(data), count_});
        throw cancelled{};
    }
    if (!failure_) return count_;
    if (cancel_requested.load(std::memory_order_relaxed)) throw cancelled{};
    const bool may_be_early = kind == io_kind::open || kind == io_kind::read_next || kind == io_kind::write_next;
    if (may_be_early && failure_ == std::errc::resource_unavailable_try_again) return not_ready;
    if (kind == io_kind::sync && !target->regular && failure_ == std::errc::invalid_argument) return 0;
    throw_io_error(failure_, target != nullptr ? target->path : std::filesystem::path{}, wording_of(kind).action);
}

} // namespace millrace::detail
