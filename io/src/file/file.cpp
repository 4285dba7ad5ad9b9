#include "native.hpp"

#include <millrace/io/file.hpp>
#include <millrace/io/timer.hpp>

#include <algorithm>

namespace millrace {
namespace detail {

task<owned_handle> open_handle(std::filesystem::path path, file_options options, file_facts& facts) {
    if (path.native().find(std::filesystem::path::value_type{}) != std::string::npos) {
        throw io_error{std::make_error_code(std::errc::invalid_argument), path,
                       "cannot open: the path holds a NUL character"};
    }
    auto handle = make_handle(std::move(path));
    handle->direct = options.direct;
    for (;;) {
        try {
            co_await io_operation{io_kind::open, handle.get(), nullptr, 0, static_cast<std::uint64_t>(options.access)};
            break;
        } catch (const io_error& failure) {
            if (failure.code() != std::errc::resource_unavailable_try_again) throw;
        }
        // open(2): someone, such as a file server, holds a lease. They have been told, and the kernel ends it in time.
        co_await sleep_for(std::chrono::milliseconds{10});
    }
    facts = native::inspect(*handle);
    if (facts.directory)
        throw io_error{std::make_error_code(std::errc::is_a_directory), handle->path, "is a directory, not a file"};
    if (facts.regular) native::prepare_regular_file(*handle);
    co_return handle;
}

// Waiting first matters for a named pipe, which reads as ended until its writer has opened it.
task<std::size_t> read_next(io_handle& handle, std::span<std::byte> into) {
    for (;;) {
        co_await io_operation{io_kind::wait_readable, &handle};
        try {
            co_return co_await io_operation{io_kind::read_next, &handle, into.data(), into.size()};
        } catch (const io_error& failure) {
            if (failure.code() != std::errc::resource_unavailable_try_again) throw;
        }
    }
}

} // namespace detail

task<file> file::open(std::filesystem::path path, file_options options) {
    detail::file_facts facts;
    auto handle = co_await detail::open_handle(std::move(path), options, facts);
    co_return file{std::move(handle)};
}

task<std::size_t> file::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
        const std::size_t count = co_await detail::io_operation{
            detail::io_kind::write_at, handle_.get(), bytes.data() + done, bytes.size() - done, offset + done};
        if (count == 0)
            detail::throw_io_error(std::make_error_code(std::errc::no_space_on_device), handle_->path, "write");
        done += count;
    }
    co_return bytes.size();
}

task<std::uint64_t> file::size() const {
    if (!handle_) throw usage_error{"this file has been moved from"};
    co_return detail::native::inspect(*handle_).size;
}

task<void> file::sync() const { co_await detail::io_operation{detail::io_kind::sync, handle_.get()}; }

task<std::string> read_file(std::filesystem::path path) {
    detail::file_facts facts;
    const auto handle = co_await detail::open_handle(std::move(path), file_options{}, facts);
    constexpr std::size_t step_bytes = std::size_t{1} << 20U; // Keeps each job short.
    std::string bytes;
    bytes.reserve(facts.size + 1);
    for (std::size_t done = 0;;) {
        const std::size_t expected = done <= facts.size ? facts.size + 1 - done : std::max<std::size_t>(done, 4096);
        if (done == bytes.size()) bytes.resize(done + std::min(expected, step_bytes));
        const auto into = std::as_writable_bytes(std::span{bytes}).subspan(done);
        std::size_t count = 0;
        if (facts.regular) {
            count =
                co_await detail::io_operation{detail::io_kind::read_at, handle.get(), into.data(), into.size(), done};
        } else {
            count = co_await detail::read_next(*handle, into);
        }
        done += count;
        if (count == 0) {
            bytes.resize(done);
            co_return bytes;
        }
    }
}

} // namespace millrace
