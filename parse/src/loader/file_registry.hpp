#pragma once

#include <millrace/parse/detail/shared_files.hpp>
#include <millrace/runtime/detail/monitor.hpp>

#include <deque>
#include <shared_mutex>

namespace millrace::detail {

/// Guarded by its registry's monitor.
struct file_entry : list_links<file_entry> {
    explicit file_entry(std::filesystem::path where) : list_links{}, path{std::move(where)} {}

    [[nodiscard]] bool ready() const noexcept { return data || (error && !queued && !loading); }

    const std::filesystem::path path;
    std::size_t owners = 0;
    std::uint64_t version = 0;
    std::shared_ptr<const void> data;
    std::exception_ptr error;
    parse_monitor watched;
    std::stop_source stop{std::nostopstate}; ///< Of the running load, while that is still wanted.
    bool queued = false;
    bool loading = false;
    bool load_again = false; ///< Asked for while a load was running, which may have seen old bytes.
};

/// The state of a loader, which its leases and its running loads keep alive.
///
/// L1: a file is queued or loading, never both, and is queued only while it has an owner.
/// L2: a runner takes its file when it starts on a worker, so one released before then is never read.
/// L3: the user's code, destructors included, never runs under the lock.
class file_registry : public std::enable_shared_from_this<file_registry> {
public:
    file_registry(executor& context, const loader_options& options, load_function load);

    // Under `lock`:
    file_entry& entry(file_id file);
    void request_load(file_entry& file) noexcept;

    // Not under it:
    void release(file_entry& file) noexcept;
    /// Starts runners for the queue, up to the cap unless `all`.
    void start_runners(bool all);
    /// Cancels every load, and stops using the executor.
    void close() noexcept;

    monitor lock;
    std::deque<file_entry> files;
    std::map<std::filesystem::path, file_id> ids;
    std::size_t queue_length = 0;
    std::size_t loading_count = 0;

private:
    static task<void> run(std::shared_ptr<file_registry> self);
    file_entry* begin_load(bool is_first, const std::stop_source& stop, const parse_monitor& watched) noexcept;
    void end_load(file_entry& file, std::shared_ptr<const void> data, std::exception_ptr error) noexcept;
    task<std::shared_ptr<const void>> load(const file_entry& file, parse_monitor watched);
    void dequeue(file_entry& file) noexcept;
    void spawn_in_background(task<void> work);

    const loader_options options_;
    const load_function load_;
    const std::size_t most_runners_;
    std::shared_mutex context_mutex_;
    executor* context_; ///< Null once the loader is gone.

    linked_list<file_entry> queue_;
    std::size_t runners_ = 0;
    std::size_t starting_runners_ = 0;
    bool closed_ = false;
};

} // namespace millrace::detail
