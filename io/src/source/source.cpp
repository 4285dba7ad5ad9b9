#include "codec/inflate.hpp"
#include "source/states.hpp"

#include <millrace/detail/printable.hpp>

namespace millrace::detail {
namespace {

/// Null for a folder. Opening first, and asking what it is only on failure, spares a file a system call.
task<std::unique_ptr<input>> open_unless_folder(const source& from, inflate_limits limits) {
    try {
        co_return co_await source_access::state(from).open(limits);
    } catch (const io_error& failure) {
        if (failure.code() != std::errc::is_a_directory) throw;
    }
    co_return nullptr;
}

} // namespace

task<opened_source> open_source(source from, inflate_limits limits) {
    opened_source opened;
    if (auto* const list = source_access::as<list_state>(from)) {
        opened.members = co_await list->members(limits);
        co_return opened;
    }
    auto stored = co_await open_unless_folder(from, limits);
    if (!stored) {
        source folder = joined_sources({from});
        co_return co_await open_source(std::move(folder), limits);
    }
    opened.bytes = co_await inflate_if_compressed(std::move(stored), limits);
    co_return opened;
}

task<std::unique_ptr<input>> open_input(source from, inflate_limits limits) {
    opened_source opened = co_await open_source(from, limits);
    if (opened.bytes) co_return std::move(opened.bytes);
    if (opened.members.size() != 1) {
        throw usage_error{printable(source_access::state(from).name) + " stands for " +
                          std::to_string(opened.members.size()) + " files, where only one can be read"};
    }
    co_return co_await open_input(opened.members.front(), limits);
}

source named_source(source fresh, std::string name) {
    if (source_access::as<file_state>(fresh) != nullptr) throw usage_error{"a file goes by its path"};
    source_access::state(fresh).name = std::move(name);
    return fresh;
}

const std::string& source_name(const source& from) { return source_access::state(from).name; }

bool is_distant(const source& from) { return source_access::as<ranged_state>(from) != nullptr; }

} // namespace millrace::detail
