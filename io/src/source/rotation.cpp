#include "source/rotation.hpp"

#include "native.hpp"

#include <millrace/io/detail/shortage.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/timer.hpp>

#include <array>

namespace millrace::detail {
namespace {

constexpr std::chrono::milliseconds pause_in_shortage{100};

bool is_same_file(const file_info& a, const file_info& b) noexcept {
    return a.type == b.type && a.device == b.device && a.inode == b.inode;
}

} // namespace

task<owned_handle> rotation::open_first() {
    refuse_nul(path_, "open");
    for (;;) {
        const file_info found = co_await run_blocking([this] { return watch_and_inspect(path_); });
        if (!found.exists()) throw_io_error(std::make_error_code(std::errc::no_such_file_or_directory), path_, "open");
        if (found.type != std::filesystem::file_type::regular) co_return nullptr;
        if (owned_handle first = co_await open_if_unchanged(path_, found)) co_return first;
        successors_.clear();
    }
}

// Changes are taken before each look and never after the last, so whatever the look misses wakes wait().
task<owned_handle> rotation::open_next() {
    for (;;) {
        take_changes();
        co_await drop_removed();
        const std::filesystem::path candidate = successors_.empty() ? path_ : successors_.front().path;
        const file_info found = co_await run_blocking([&] { return watch_and_inspect(candidate); });
        const bool is_new = found.type == std::filesystem::file_type::regular && !is_same_file(found, current_);
        if (!is_new && !successors_.empty()) {
            if (!take_changes()) successors_.pop_front(); // Unless it has only moved on.
            continue;
        }
        may_have_next_ = is_new;
        // No event says so if its folder has gone, or has come back.
        if (!found.exists() || is_same_file(found, current_)) is_vacant_ = !found.exists();
        if (!is_new || (found.size == 0 && successors_.size() <= 1)) co_return nullptr;
        const file_info last_folder = current_folder_;
        owned_handle next = co_await open_if_unchanged(candidate, found);
        if (!next) continue;
        was_replaced_ = successors_.empty() ? !is_vacant_ && is_same_file(current_folder_, last_folder)
                                            : successors_.front().has_replaced;
        if (candidate == path_) is_vacant_ = false;
        if (!successors_.empty()) successors_.pop_front();
        co_return next;
    }
}

task<void> rotation::wait() {
    co_await watch_.wait();
    take_changes();
}

// A rename shows before its two events are queued. Linux holds the folder's lock throughout, and listing
// the folder waits for that lock. So afterwards, whatever has been seen of a rename can also be taken.
bool rotation::await_renames() const {
    std::error_code failure;
    const std::filesystem::directory_iterator listing{real_path_.parent_path(), failure};
    return !is_shortage(failure);
}

task<void> rotation::drop_removed() {
    while (!successors_.empty() && successors_.front().path.empty()) {
        const std::uint32_t rename = successors_.front().rename;
        while (!co_await run_blocking([this] { return await_renames(); })) co_await sleep_for(pause_in_shortage);
        take_changes();
        if (successors_.front().path.empty() && successors_.front().rename == rename) successors_.pop_front();
    }
}

file_info rotation::inspect(const std::filesystem::path& candidate) const {
    const file_info found = native::status(candidate);
    await_renames(); // Without a descriptor for this there is none to open the file with, and it is looked at again.
    return found;
}

file_info rotation::watch_and_inspect(const std::filesystem::path& candidate) {
    // In the middle of a rotation the name leads nowhere, and the next file will come where the last one was.
    std::error_code failure;
    if (std::filesystem::path real = std::filesystem::canonical(path_, failure); !failure) real_path_ = std::move(real);
    watch_.add(std::array{path_, candidate});
    return inspect(candidate);
}

// A file cannot be opened by its number, so the name is looked at again once it is open.
task<owned_handle> rotation::open_if_unchanged(std::filesystem::path candidate, file_info expected) {
    owned_handle opened;
    bool must_wait = false;
    try {
        file_facts facts;
        opened = co_await open_handle(candidate, file_options{}, facts);
    } catch (const io_error& failure) {
        must_wait = current_.exists() && is_shortage(failure.code()); // A follower that runs outlasts one.
        if (!must_wait && failure.code() != std::errc::no_such_file_or_directory) throw;
    }
    if (must_wait) co_await sleep_for(pause_in_shortage);
    file_info folder;
    const file_info found = co_await run_blocking([&] {
        folder = native::status(real_path_.parent_path());
        return inspect(candidate);
    });
    if (take_changes() || !opened || !is_same_file(found, expected)) co_return nullptr;
    current_ = found;
    current_folder_ = folder;
    co_return opened;
}

bool rotation::take_changes() {
    const watched_changes changes = watch_.take();
    if (changes.is_more_than_writes) may_have_next_ = true;
    bool matters = false;
    for (const name_change& each : changes.names) matters = apply(each) || matters;
    return matters;
}

bool rotation::apply(const name_change& change) {
    bool matters = change.path == real_path_;
    bool is_known = false;
    for (successor& each : successors_) {
        if (each.path == change.path) { // It is leaving, or being overwritten.
            each.path.clear();
            each.rename = change.has_come ? 0 : change.rename;
            matters = true;
        } else if (change.has_come && change.rename != 0 && each.rename == change.rename) {
            each.path = change.path;
            matters = is_known = true;
        }
    }
    if (change.path != real_path_) return matters;
    if (change.has_come && !is_known) successors_.push_back({change.path, 0, !is_vacant_});
    is_vacant_ = !change.has_come;
    return true;
}

} // namespace millrace::detail
