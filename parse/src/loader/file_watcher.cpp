#include "loader/file_registry.hpp"

#include <millrace/io/detail/change_watch.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/timer.hpp>
#include <millrace/runtime/when_any.hpp>

namespace millrace::detail {
namespace {

// A save is several steps, such as emptying the file and filling it. A reload waits until the file is unchanged between
// two looks, but gives up waiting if the file never stops changing.
constexpr std::chrono::milliseconds between_looks{50};
constexpr unsigned most_restless_looks = 20;

/// Reloads the files that differ from what was loaded. An event only says when to look, so it does not
/// matter how an editor saves, and a change before or during a load is not missed.
class file_watcher {
public:
    explicit file_watcher(std::shared_ptr<file_registry> registry) : registry_{std::move(registry)} {}

    task<void> run() {
        for (;;) {
            list_owned();
            co_await run_blocking([this] { look(); });
            reload_rested();
            co_await sleep_for(between_looks);
            if (!changing_.empty()) continue;
            // The load that has just ended may belong to a file that is not watched yet.
            co_await when_any(watch_.wait(), until_a_load_ends());
        }
    }

private:
    struct change {
        file_info last;
        unsigned looks = 0;
    };

    void list_owned() {
        const monitor::guard guard{registry_->lock};
        loads_seen_ = registry_->loads_ended;
        owned_.clear();
        for (file_entry& each : registry_->files) {
            if (each.owners != 0) owned_.push_back(&each);
        }
    }

    void look() {
        watch_.take();
        std::vector<std::filesystem::path> paths;
        paths.reserve(owned_.size());
        for (const file_entry* each : owned_) paths.push_back(each->path);
        watch_.add(paths);
        found_.clear();
        for (const std::filesystem::path& each : paths) found_.push_back(change_watch::inspect(each));
    }

    void reload_rested() {
        std::map<const file_entry*, change> still_changing;
        {
            const monitor::guard guard{registry_->lock};
            for (std::size_t index = 0; index < owned_.size(); ++index) {
                file_entry& file = *owned_[index];
                const file_info& now = found_[index];
                // A file that is missing keeps its version: most likely, it is being replaced.
                if (file.queued || file.loading || !now.exists() || now.is_untouched_since(file.seen)) continue;
                const change before = changing_[&file];
                if (now.is_untouched_since(before.last) || before.looks == most_restless_looks) {
                    registry_->request_load(file);
                } else {
                    still_changing[&file] = {now, before.looks + 1};
                }
            }
        }
        changing_ = std::move(still_changing);
        registry_->start_runners(false);
    }

    task<void> until_a_load_ends() {
        co_await registry_->lock.until([this] { return registry_->loads_ended != loads_seen_; }, wait_line::second);
    }

    std::shared_ptr<file_registry> registry_;
    change_watch watch_;
    std::vector<file_entry*> owned_;
    std::vector<file_info> found_;
    std::map<const file_entry*, change> changing_;
    std::uint64_t loads_seen_ = 0;
};

void forget_watcher(file_registry& registry) noexcept {
    const monitor::guard guard{registry.lock};
    registry.watching = std::stop_source{std::nostopstate};
}

// A failure goes to the executor's handler of unhandled errors, and watch() may then be called again.
task<void> watch_files(std::shared_ptr<file_registry> registry) {
    try {
        file_watcher watcher{registry};
        co_await watcher.run();
    } catch (...) {
        forget_watcher(*registry);
        registry->start_runners(false); // L4, for the files that the watcher had queued.
        throw;
    }
}

} // namespace

task<file_info> status_or_missing(std::filesystem::path path) {
    co_return co_await run_blocking([&] { return change_watch::inspect(path); });
}

void shared_files::watch() {
    const std::stop_source stop;
    {
        const monitor::guard guard{registry_->lock};
        if (registry_->watching.stop_possible()) return;
        registry_->watching = stop;
    }
    try {
        registry_->spawn_in_background(watch_files(registry_), stop.get_token());
    } catch (...) {
        forget_watcher(*registry_);
        throw;
    }
}

} // namespace millrace::detail
