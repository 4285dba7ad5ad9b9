#include "native.hpp"

#include <millrace/io/timer.hpp>
#include <millrace/runtime/run_blocking.hpp>

namespace millrace::detail {
namespace {

/// False if it is worth another try: someone, such as a file server, holds a lease, which the kernel
/// ends in time (open(2)); or a named pipe has no reader yet.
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

task<owned_handle> open_as(std::filesystem::path path, open_mode mode, bool direct, file_facts& facts) {
    refuse_nul(path, "open");
    auto handle = make_handle(std::move(path));
    handle->direct = direct;
    while (!co_await try_to_open(*handle, mode)) co_await sleep_for(std::chrono::milliseconds{10});
    facts = native::inspect(*handle);
    if (facts.directory)
        throw io_error{std::make_error_code(std::errc::is_a_directory), handle->path, "is a directory, not a file"};
    handle->regular = facts.regular;
    if (facts.regular) native::prepare_regular_file(*handle);
    co_return handle;
}

} // namespace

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

// Waiting first matters for a named pipe, which reads as ended until its writer has opened it.
task<std::size_t> read_next(io_handle& handle, std::span<std::byte> into) {
    for (;;) {
        co_await io_operation{io_kind::wait_readable, &handle};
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
