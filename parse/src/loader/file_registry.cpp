#include "loader/file_registry.hpp"

namespace millrace::detail {
file_registry::file_registry(executor& context, const loader_options& options, load_function load)
    : options_{options}, load_{std::move(load)},
      most_runners_{options.max_concurrent_loads != 0 ? options.max_concurrent_loads : context.thread_count()},
      ended_{std::make_exception_ptr(cancelled{})}, context_{&context} {}

file_entry& file_registry::entry(file_id file) {
    if (static_cast<std::size_t>(file) >= files.size())
        throw usage_error{"this loader has no such file; add() gives its id"};
    return files[static_cast<std::size_t>(file)];
}

void file_registry::request_load(file_entry& file) noexcept {
    if (file.owners == 0 || file.queued || closed_) return;
    file.load_again = file.loading;
    if (file.loading) return;
    file.queued = true;
    queue_.push_back(file);
    ++queue_length;
}

void file_registry::dequeue(file_entry& file) noexcept {
    if (!std::exchange(file.queued, false)) return;
    queue_.remove(file);
    --queue_length;
}

void file_registry::release(file_entry& file) noexcept {
    std::shared_ptr<const void> data; // Both are dropped after the unlock (L3).
    std::exception_ptr error;
    std::stop_source stop{std::nostopstate};
    {
        const monitor::guard guard{lock};
        if (--file.owners != 0) return;
        dequeue(file);
        file.load_again = false;
        error.swap(file.error);
        data.swap(file.data);
        stop.swap(file.stop);
    }
    stop.request_stop();
}

void file_registry::close() noexcept {
    std::stop_source watcher{std::nostopstate};
    {
        const monitor::guard guard{lock};
        closed_ = true;
        watcher.swap(watching);
    }
    watcher.request_stop();
    for (file_entry& file : files) {
        std::exception_ptr error = ended_;
        std::stop_source stop{std::nostopstate};
        {
            const monitor::guard guard{lock};
            if (file.queued || file.loading || (file.owners != 0 && !file.ready())) file.error.swap(error);
            dequeue(file);
            stop.swap(file.stop);
        }
        file.wake_waiters();
        stop.request_stop();
    }
    // Pairs with spawn_in_background(). We write context_ and then read spawning_, and that function does the reverse;
    // with anything weaker, a spawn could use an executor that is already being destroyed.
    context_.store(nullptr, std::memory_order_seq_cst);
    while (spawning_.load(std::memory_order_seq_cst) != 0) relax();
}

// This uses a counter instead of a lock, because a spawn that fails destroys its work, and the user's data with it
// (L3).
void file_registry::spawn_in_background(task<void> work, const std::stop_token& stop) {
    const auto leave = [](atomic<std::size_t>* count) { count->fetch_sub(1, std::memory_order_seq_cst); };
    spawning_.fetch_add(1, std::memory_order_seq_cst);
    const std::unique_ptr<atomic<std::size_t>, decltype(leave)> counted{&spawning_, leave};
    if (executor* const context = context_.load(std::memory_order_seq_cst))
        context->spawn(std::move(work), priority::background, stop);
}

} // namespace millrace::detail
