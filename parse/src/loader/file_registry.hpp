#pragma once

#include <millrace/parse/detail/shared_files.hpp>
#include <millrace/runtime/detail/monitor.hpp>

#include <deque>
#include <map>

namespace millrace::detail {

/// Guarded by its registry's monitor.
struct file_entry : list_links<file_entry> {
    explicit file_entry(std::filesystem::path where) : list_links{}, path{std::move(where)} {}

    [[nodiscard]] bool ready() const noexcept { return data || (error && !queued && !loading); }

    /// Resumes the tasks that wait for ready(), if the file is ready. The registry's lock must not be held.
    void wake_waiters() noexcept { const monitor::guard serving{waiters}; }

    const std::filesystem::path path;
    /// One for each file, so that a load's end does not retest the leases of all files.
    monitor waiters{"a file to be loaded"};
    std::size_t owners = 0;
    std::uint64_t version = 0;
    std::shared_ptr<const void> data;
    std::exception_ptr error;
    parse_monitor watched;
    file_info seen;                          ///< The file's status when its last load began.
    std::stop_source stop{std::nostopstate}; ///< Stops the running load. Set while that load is still wanted.
    bool queued = false;
    bool loading = false;
    bool load_again = false; ///< A reload was requested during a load, which may have seen old bytes.
};

/// The state of a loader, which its leases and its running loads keep alive.
///
/// L1: a file is queued or loading, never both, and is queued only while it has an owner.
/// L2: a runner takes its file when it starts on a worker, so a file that is released before then is never read.
/// L3: the user's code, destructors included, never runs under the lock.
/// L4: a queued file has a runner, or is about to get one. If the last runner is lost, the queue fails.
class file_registry : public std::enable_shared_from_this<file_registry> {
public:
    file_registry(executor& context, const loader_options& options, load_function load);

    // These must be called with `lock` held.
    file_entry& entry(file_id file);
    void request_load(file_entry& file) noexcept;

    // The remaining functions must be called without `lock` held.
    void release(file_entry& file) noexcept;
    /// Starts runners for the queue, up to the cap unless `all`.
    void start_runners(bool all);
    void spawn_in_background(task<void> work, const std::stop_token& stop = {});
    /// Cancels every load, and stops using the executor.
    void close() noexcept;

    monitor lock;
    std::deque<file_entry> files;
    std::map<std::filesystem::path, file_id> ids;
    std::size_t queue_length = 0;
    std::size_t loading_count = 0;
    std::uint64_t loads_ended = 0;
    std::stop_source watching{std::nostopstate}; ///< Stops the job that watches the files, while there is such a job.

private:
    class runner_seat;

    static task<void> run(runner_seat seat);
    task<bool> load_next(runner_seat& seat);
    file_entry* begin_load(runner_seat& seat, const std::stop_source& stop, const parse_monitor& watched) noexcept;
    void end_load(file_entry& file, const file_info& seen, std::shared_ptr<const void> data,
                  std::exception_ptr error) noexcept;
    static task<std::shared_ptr<const void>> load(std::shared_ptr<file_registry> self, const file_entry& file,
                                                  parse_monitor watched, file_info& seen);
    void dequeue(file_entry& file) noexcept;
    void fail_stranded(const std::exception_ptr& cause) noexcept;

    const loader_options options_;
    const load_function load_;
    const std::size_t most_runners_;
    const std::exception_ptr ended_; ///< Made early, since closing must need no memory.
    atomic<executor*> context_;      ///< Null once the loader is gone.
    atomic<std::size_t> spawning_{0};

    linked_list<file_entry> queue_;
    std::size_t runners_ = 0;
    std::size_t starting_runners_ = 0;
    bool closed_ = false;
};

} // namespace millrace::detail
