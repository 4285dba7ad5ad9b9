// This file has the operations that act on a file by its name. Any of them may wait for a device or a server.

#include "native.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/io/file.hpp>
#include <millrace/runtime/run_blocking.hpp>

#include <algorithm>

namespace millrace {

task<file_info> file::status(std::filesystem::path path) {
    detail::refuse_nul(path, "inspect");
    co_return co_await run_blocking([&] { return detail::native::status(path); });
}

task<std::vector<std::filesystem::path>> file::list(std::filesystem::path folder) {
    detail::refuse_nul(folder, "list");
    co_return co_await run_blocking([&] {
        std::vector<std::filesystem::path> entries;
        std::error_code failure;
        for (std::filesystem::directory_iterator at{folder, failure}; at != end(at); at.increment(failure))
            entries.push_back(at->path());
        if (failure) detail::throw_io_error(failure, folder, "list");
        std::ranges::sort(entries);
        return entries;
    });
}

task<void> file::rename(std::filesystem::path from, std::filesystem::path to) {
    detail::refuse_nul(from, "rename");
    detail::refuse_nul(to, "rename");
    std::error_code failure;
    co_await run_blocking([&] { std::filesystem::rename(from, to, failure); });
    if (failure) detail::throw_io_error(failure, from, "rename to " + detail::printable_path(to));
}

task<bool> file::remove(std::filesystem::path path) {
    detail::refuse_nul(path, "remove");
    std::error_code failure;
    const bool removed = co_await run_blocking([&] { return std::filesystem::remove(path, failure); });
    if (failure) detail::throw_io_error(failure, path, "remove");
    co_return removed;
}

} // namespace millrace
