#include "file/file_version.hpp"

#include <millrace/io/file.hpp>

#include <algorithm>

namespace millrace {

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
    const file_info now = co_await detail::current_status(*handle_);
    co_return now.size;
}

task<void> file::sync() const { co_await detail::io_operation{detail::io_kind::sync, handle_.get()}; }

task<std::string> read_file(std::filesystem::path path) {
    detail::file_facts facts;
    const auto handle = co_await detail::open_handle(std::move(path), file_options{}, facts);
    constexpr std::size_t step_bytes = std::size_t{1} << 20U; // Keeps each job short.
    std::string bytes;
    bytes.reserve(facts.info.size + 1);
    for (std::size_t done = 0;;) {
        const std::size_t expected =
            done <= facts.info.size ? facts.info.size + 1 - done : std::max<std::size_t>(done, 4096);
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
            if (facts.regular && !handle->size_may_lie)
                co_await detail::require_one_version(*handle, facts.info, bytes);
            co_return bytes;
        }
    }
}

} // namespace millrace
