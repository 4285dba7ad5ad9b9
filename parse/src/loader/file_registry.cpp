#include "loader/file_registry.hpp"

namespace millrace::detail {
namespace {

task<void> drop(std::shared_ptr<const void> data) {
    data.reset();
    co_return;
}

} // namespace

file_registry::file_registry(executor& context, const loader_options& options, load_function load)
    : options_{options}, load_{std::move(load)},
      most_runners_{options.max_concurrent_loads != 0 ? options.max_concurrent_loads : context.thread_count()},
      context_{&context} {}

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
    const std::exception_ptr ended = std::make_exception_ptr(cancelled{});
    for (file_entry& file : files) {
        std::exception_ptr error = ended;
        std::stop_source stop{std::nostopstate};
        {
            const monitor::guard guard{lock};
            closed_ = true;
            if (file.queued || file.loading || (file.owners != 0 && !file.ready())) file.error.swap(error);
            dequeue(file);
            stop.swap(file.stop);
        }
        stop.request_stop();
    }
    const std::lock_guard no_spawn_is_running{context_mutex_};
    context_ = nullptr;
}

void file_registry::spawn_in_background(task<void> work) {
    const std::shared_lock guard{context_mutex_};
    if (context_ != nullptr) context_->spawn(std::move(work), priority::background);
}

void file_registry::start_runners(bool all) {
    for (;;) {
        {
            const monitor::guard guard{lock};
            if (starting_runners_ >= queue_length || (runners_ >= most_runners_ && !all)) return;
            ++runners_;
            ++starting_runners_;
        }
        try {
            spawn_in_background(run(shared_from_this()));
        } catch (...) {
            const monitor::guard guard{lock};
            --runners_;
            --starting_runners_;
            throw;
        }
    }
}

file_entry* file_registry::begin_load(bool is_first, const std::stop_source& stop,
                                      const parse_monitor& watched) noexcept {
    const monitor::guard guard{lock};
    if (is_first) --starting_runners_;
    file_entry* const file = queue_.front();
    // The runners that a flush added leave after one load.
    if (file == nullptr || (!is_first && runners_ > most_runners_)) {
        --runners_;
        return nullptr;
    }
    dequeue(*file);
    file->loading = true;
    file->stop = stop;
    file->watched = watched;
    ++loading_count;
    return file;
}

void file_registry::end_load(file_entry& file, std::shared_ptr<const void> data, std::exception_ptr error) noexcept {
    const monitor::guard guard{lock};
    if (file.stop.stop_possible()) {
        file.error.swap(error);
        if (data) {
            file.data.swap(data);
            ++file.version;
        }
    }
    file.stop = std::stop_source{std::nostopstate};
    file.loading = false;
    --loading_count;
    if (file.load_again) request_load(file);
}

// What is handed out is a second owner, whose last release passes the real one to a worker.
task<std::shared_ptr<const void>> file_registry::load(const file_entry& file, parse_monitor watched) {
    std::shared_ptr<const void> parser = co_await load_(file.path, options_, watched);
    const void* const address = parser.get();
    auto pass_on = [registry = weak_from_this(), kept = std::move(parser)](const void* /*address*/) mutable {
        try {
            if (const auto alive = registry.lock()) alive->spawn_in_background(drop(std::move(kept)));
        } catch (...) { // NOLINT(bugprone-empty-catch): without workers, it is destroyed here
        }
        kept.reset();
    };
    co_return std::shared_ptr<const void>{address, std::move(pass_on)};
}

task<void> file_registry::run(std::shared_ptr<file_registry> self) {
    for (bool is_first = true;; is_first = false) {
        const std::stop_source stop;
        const parse_monitor watched;
        file_entry* const file = self->begin_load(is_first, stop, watched);
        if (file == nullptr) co_return;
        const auto owned_load = [](std::shared_ptr<file_registry> owner, const file_entry& wanted,
                                   parse_monitor by) -> task<std::shared_ptr<const void>> {
            co_return co_await owner->load(wanted, by);
        };
        try {
            const auto loading = spawn(owned_load(self, *file, watched), stop.get_token());
            auto data = co_await loading;
            self->end_load(*file, std::move(data), nullptr);
        } catch (...) {
            self->end_load(*file, nullptr, std::current_exception());
        }
    }
}

} // namespace millrace::detail
