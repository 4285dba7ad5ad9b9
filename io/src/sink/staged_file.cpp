#include "sink/staged_file.hpp"

#include "native.hpp"
#include "sink/file_calls.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/result.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/spawn.hpp>

#include <random>

namespace millrace::detail {

staged_file::staged_file(destination to, output_options options) noexcept : to_{std::move(to)}, options_{options} {
    all_or_nothing = true;
}

// The file's own name is left out, since it may be as long as a name can be. The dot hides the temporary file from
// globs.
std::filesystem::path staged_file::hidden_name() const {
    std::random_device entropy;
    const std::uint64_t number = (std::uint64_t{entropy()} << 32U) | entropy();
    return to_.file.parent_path() / (".millrace-" + std::to_string(number) + ".tmp");
}

task<void> staged_file::create() {
    MILLRACE_ASSERT(temporary_.empty(), "O2"); // An earlier temporary file's name would be forgotten.
    handle_ = make_handle(to_.given);
    handle_->regular = true;
    co_await run_blocking([this] {
        native::check_writable(to_);
        std::filesystem::path name = hidden_name();
        const std::error_code failure = native::create_beside(name, to_, *handle_);
        if (handle_->native != no_handle) temporary_ = std::move(name);
        if (failure) throw_io_error(failure, to_.given, to_.before.exists() ? "create a file beside it" : "create");
    });
}

task<void> staged_file::commit() {
    if (options_.sync) co_await sync_handle(*handle_);
    owned_handle written = std::move(handle_);
    co_await close_handle(std::move(written));
    // All the steps are one blocking call, so a cancel cannot come between them: the call either never starts or is
    // waited for.
    co_await run_blocking([this] { take_place(); });
}

void staged_file::take_place() {
    MILLRACE_ASSERT(!handle_ && !temporary_.empty(), "O1"); // The new file is whole and closed.
    const file_info old = native::status(to_.file);
    if (options_.append && old != to_.before) refuse_overtaken();
    // The folder's sync comes after the rename, and can fail too. A second name lets the old file be restored in that
    // case.
    const std::filesystem::path folder = to_.file.parent_path();
    if (options_.sync && old.exists() && native::may_remove_links_to(to_)) {
        std::filesystem::path name = hidden_name();
        std::error_code no_links;
        std::filesystem::create_hard_link(to_.file, name, no_links);
        if (!no_links) backup_ = std::move(name);
    }
    // A missing file cannot be locked, so another appender may have made it since the check above.
    const bool creates = options_.append && !old.exists();
    const std::error_code refusal = (creates ? native::take_free_name : native::replace)(temporary_, to_.file);
    if (creates && refusal == std::errc::file_exists) refuse_overtaken();
    if (refusal) throw_io_error(refusal, to_.given, "rename the new file to it");
    temporary_.clear();
    try {
        if (options_.sync) native::sync_folder(folder);
    } catch (const io_error& failure) {
        std::error_code ignored;
        const bool undone = old.exists() ? !backup_.empty() && !native::replace(backup_, to_.file)
                                         : std::filesystem::remove(to_.file, ignored);
        throw_io_error(failure.code(), to_.given,
                       undone ? "sync its folder" : "sync its folder, though the new file is in place");
    }
    discard();
}

void staged_file::refuse_overtaken() const {
    throw io_error{std::make_error_code(std::errc::device_or_resource_busy), to_.given,
                   "another writer changed the file meanwhile, so nothing was appended; append again"};
}

// Removing a large file takes long, and a cancelled task can start no blocking call, so a separate job removes the
// file.
task<void> staged_file::abandon() {
    if (temporary_.empty() && backup_.empty()) co_return;
    try {
        const job<result<void>> removal = spawn(as_result(run_blocking([this] { discard(); })));
        co_await job_access::state(removal)->until_done(on_cancel::keep_waiting);
    } catch (...) { // NOLINT(bugprone-empty-catch): without memory or an executor, it is done below
    }
    discard();
}

void staged_file::discard() noexcept {
    handle_.reset();
    for (std::filesystem::path* hidden : {&temporary_, &backup_}) {
        std::error_code ignored;
        if (!hidden->empty()) std::filesystem::remove(*hidden, ignored);
        hidden->clear();
    }
}

} // namespace millrace::detail
