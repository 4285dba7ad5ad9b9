#include "file/cache.hpp"
#include "native.hpp"

#include <millrace/io/timer.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/spawn.hpp>

#include <tuple>

namespace millrace::detail {
namespace {

/// Returns false if another try is worthwhile: someone, such as a file server, holds a lease, which the kernel ends in
/// time (open(2)); or a named pipe has no reader yet.
task<bool> try_to_open(io_handle& handle, open_mode mode) {
    try {
        const std::size_t outcome =
            co_await io_operation{io_kind::open, &handle, nullptr, 0, static_cast<std::uint64_t>(mode)};
        co_return outcome != io_operation::not_ready;
    } catch (const io_error& failure) {
        if (failure.code() != std::errc::no_such_device_or_address) throw;
    }
    const file_info found = co_await file::status(handle.path);
    if (found.type == std::filesystem::file_type::fifo) co_return false;
    throw_io_error(std::make_error_code(std::errc::no_such_device_or_address), handle.path, "open");
}

file_facts examine(io_handle& opened) {
    const file_facts facts = native::inspect(opened);
    if (facts.directory)
        throw io_error{std::make_error_code(std::errc::is_a_directory), opened.path, "is a directory, not a file"};
    opened.regular = facts.regular;
    if (facts.regular) native::prepare_regular_file(opened, facts.info.size);
    return facts;
}

task<owned_handle> open_as(std::filesystem::path path, open_mode mode, bool direct, file_facts& facts) {
    refuse_nul(path, "open");
    auto handle = make_handle(std::move(path));
    handle->direct = direct;
    while (!co_await try_to_open(*handle, mode)) co_await sleep_for(std::chrono::milliseconds{10});
    if (!handle->is_local()) classify(*handle);
    if (handle->is_local()) {
        facts = examine(*handle);
    } else {
        facts = co_await run_blocking([&] { return examine(*handle); });
    }
    co_return handle;
}

void destroy_handle(io_handle* handle) noexcept {
    handle->before_close();
    if (handle->native != no_handle && !handle->attachment && !handle->borrowed) std::ignore = native::close(*handle);
    delete handle;
}

/// Returns false if the caller is not a worker, and so may block itself, or if the pool has no thread.
bool destroy_on_pool(io_handle& handle) noexcept try {
    handle.run = [](blocking_work& self) noexcept { destroy_handle(static_cast<io_handle*>(&self)); };
    submit_blocking(current_scheduler(), handle);
    return true;
} catch (const std::exception&) {
    return false;
}

} // namespace

void handle_closer::operator()(io_handle* handle) const noexcept {
    // Acquire and release, so that the last owner sees all that the others did.
    if (handle->owners.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    const bool close_may_wait = handle->kept_on == storage::remote && handle->native != no_handle;
    if (!close_may_wait || !destroy_on_pool(*handle)) destroy_handle(handle);
}

void refuse_nul(const std::filesystem::path& path, std::string_view action) {
    if (path.native().find(std::filesystem::path::value_type{}) == std::string::npos) return;
    throw io_error{std::make_error_code(std::errc::invalid_argument), path,
                   "cannot " + std::string{action} + ": the path holds a NUL character"};
}

task<owned_handle> open_handle(std::filesystem::path path, file_options options, file_facts& facts) {
    return open_as(std::move(path), static_cast<open_mode>(options.access), options.direct, facts);
}

task<owned_handle> open_handle(std::filesystem::path path, open_mode mode, file_facts& facts) {
    return open_as(std::move(path), mode, false, facts);
}

task<file_info> current_status(const io_handle& handle) {
    const auto ask = [&] { return native::inspect(handle).info; };
    if (handle.is_local()) co_return ask();
    co_return co_await run_blocking(ask);
}

// Waiting first matters for a named pipe, which reads as ended until its writer has opened it.
task<std::size_t> read_next(io_handle& handle, std::span<std::byte> into) {
    for (;;) {
        if (!handle.regular) co_await io_operation{io_kind::wait_readable, &handle};
        const std::size_t count = co_await io_operation{io_kind::read_next, &handle, into.data(), into.size()};
        if (count != io_operation::not_ready) co_return count;
    }
}

task<void> write_next(io_handle& handle, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const std::size_t count = co_await io_operation{io_kind::write_next, &handle, bytes.data(), bytes.size()};
        if (count == 0) throw_io_error(std::make_error_code(std::errc::no_space_on_device), handle.path, "write");
        if (count == io_operation::not_ready) {
            co_await io_operation{io_kind::wait_writable, &handle};
        } else {
            bytes = bytes.subspan(count);
        }
    }
}

task<void> sync_folder(std::filesystem::path folder) {
    co_await run_blocking([&] { native::sync_folder(folder.empty() ? "." : folder); });
}

task<void> close_handle(owned_handle handle) {
    if (handle->attachment) co_return;
    const std::error_code failure = co_await run_blocking([&] { return native::close(*handle); });
    if (failure) throw_io_error(failure, handle->path, "write");
}

} // namespace millrace::detail
