// The jobs that take files from a registry's queue and load them.

#include "loader/file_registry.hpp"

#include <millrace/io/detail/shortage.hpp>

namespace millrace::detail {
namespace {

task<void> drop_loaded(std::shared_ptr<const void> data) {
    data.reset();
    co_return;
}

} // namespace

/// One runner's share of the registry's counts. The seat gives its share back however the runner ends, even if the
/// runner never starts.
class file_registry::runner_seat {
public:
    /// The caller must already have counted this runner.
    explicit runner_seat(std::shared_ptr<file_registry> of) noexcept : registry{std::move(of)} {}
    runner_seat(runner_seat&&) noexcept = default;
    ~runner_seat() {
        if (!registry || !is_counted) return;
        {
            const monitor::guard guard{registry->lock};
            leave();
        }
        // If the runner's spawn is failing, start_runners() has the cause. Otherwise the executor has shut down.
        if (std::uncaught_exceptions() == 0) registry->fail_stranded(failure ? failure : registry->ended_);
    }

    // start() and leave() must be called under the lock.
    void start() noexcept {
        if (!std::exchange(has_started, true)) --registry->starting_runners_;
    }
    void leave() noexcept {
        start();
        --registry->runners_;
        is_counted = false;
    }

    std::shared_ptr<file_registry> registry;
    std::exception_ptr failure;
    bool has_started = false;
    bool is_counted = true;
};

void file_registry::start_runners(bool all) {
    for (;;) {
        {
            const monitor::guard guard{lock};
            if (starting_runners_ >= queue_length || (runners_ >= most_runners_ && !all)) return;
            ++runners_;
            ++starting_runners_;
        }
        try {
            spawn_in_background(run(runner_seat{shared_from_this()}));
        } catch (...) {
            fail_stranded(std::current_exception());
            throw;
        }
    }
}

// Keeps L4. Files are failed one at a time, so that each file's old error is destroyed after the unlock (L3).
void file_registry::fail_stranded(const std::exception_ptr& cause) noexcept {
    for (;;) {
        std::exception_ptr error = cause;
        file_entry* file = nullptr;
        {
            const monitor::guard guard{lock};
            file = queue_.front();
            if (file == nullptr || runners_ != 0) return;
            dequeue(*file);
            file->error.swap(error);
        }
        file->wake_waiters();
    }
}

task<void> file_registry::run(runner_seat seat) {
    try {
        for (bool has_more = true; has_more;) has_more = co_await seat.registry->load_next(seat);
    } catch (...) {
        seat.failure = std::current_exception();
    }
}

// Anything that can fail either happens before a file is taken, or becomes that file's error.
task<bool> file_registry::load_next(runner_seat& seat) {
    const std::stop_source stop;
    const parse_monitor watched;
    file_entry* const file = begin_load(seat, stop, watched);
    if (file == nullptr) co_return false;
    file_info seen;
    try {
        const auto loading = spawn(load(seat.registry, *file, watched, seen), stop.get_token());
        co_await job_access::state(loading)->until_done(on_cancel::keep_waiting);
        end_load(*file, seen, loading.get(), nullptr);
    } catch (const io_error& failure) {
        // After a shortage the file is recorded as unseen, so that a watcher tries it again.
        end_load(*file, is_shortage(failure.code()) ? file_info{} : seen, nullptr, std::current_exception());
    } catch (...) {
        end_load(*file, seen, nullptr, std::current_exception());
    }
    file->wake_waiters();
    co_return true;
}

file_entry* file_registry::begin_load(runner_seat& seat, const std::stop_source& stop,
                                      const parse_monitor& watched) noexcept {
    const monitor::guard guard{lock};
    file_entry* const file = queue_.front();
    // The runners that a flush added leave after one load.
    if (file == nullptr || (seat.has_started && runners_ > most_runners_)) {
        seat.leave();
        return nullptr;
    }
    seat.start();
    dequeue(*file);
    file->loading = true;
    file->stop = stop;
    file->watched = watched;
    ++loading_count;
    return file;
}

void file_registry::end_load(file_entry& file, const file_info& seen, std::shared_ptr<const void> data,
                             std::exception_ptr error) noexcept {
    const monitor::guard guard{lock};
    if (file.stop.stop_possible()) {
        file.seen = seen;
        file.error.swap(error);
        if (data) {
            file.data.swap(data);
            ++file.version;
        }
    }
    file.stop = std::stop_source{std::nostopstate};
    file.loading = false;
    --loading_count;
    ++loads_ended;
    if (file.load_again) request_load(file);
}

// Leases get a second shared_ptr, whose last release passes the real owner to a worker for destruction.
task<std::shared_ptr<const void>> file_registry::load(std::shared_ptr<file_registry> self, const file_entry& file,
                                                      parse_monitor watched, file_info& seen) {
    std::shared_ptr<const void> parser = co_await self->load_(file.path, self->options_, watched, seen);
    const void* const address = parser.get();
    auto pass_on = [registry = self->weak_from_this(), kept = std::move(parser)](const void* /*address*/) mutable {
        try {
            if (const auto alive = registry.lock()) alive->spawn_in_background(drop_loaded(std::move(kept)));
        } catch (...) { // NOLINT(bugprone-empty-catch): without workers, it is destroyed here
        }
        kept.reset();
    };
    co_return std::shared_ptr<const void>{address, std::move(pass_on)};
}

} // namespace millrace::detail
