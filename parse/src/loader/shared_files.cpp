#include "loader/file_registry.hpp"

namespace millrace::detail {

file_claim::file_claim(std::shared_ptr<file_registry> registry, file_entry& file) noexcept
    : registry_{std::move(registry)}, file_{&file} {
    const monitor::guard guard{registry_->lock};
    if (file.owners++ == 0) registry_->request_load(file);
}

file_claim::file_claim(const file_claim& other) noexcept {
    if (other.registry_) *this = file_claim{other.registry_, *other.file_};
}

file_claim& file_claim::operator=(file_claim other) noexcept {
    std::swap(registry_, other.registry_);
    std::swap(file_, other.file_);
    return *this;
}

file_claim::~file_claim() {
    if (registry_) registry_->release(*file_);
}

file_registry& file_claim::registry() const {
    if (!registry_) throw usage_error{"this lease is empty: it has been released or moved from"};
    return *registry_;
}

bool file_claim::ready() const {
    const monitor::guard guard{registry().lock};
    return file_->ready();
}

std::shared_ptr<const void> file_claim::get() const {
    const monitor::guard guard{registry().lock};
    if (!file_->data && file_->ready()) std::rethrow_exception(file_->error);
    return file_->data;
}

task<void> file_claim::until_ready() const {
    if (!ready()) co_await file_->waiters.until([this] { return ready(); });
}

shared_files::shared_files(executor& context, const loader_options& options, load_function load)
    : registry_{std::make_shared<file_registry>(context, options, std::move(load))} {}

shared_files::~shared_files() { registry_->close(); }

file_id shared_files::add(const std::filesystem::path& path) {
    // Not lexically_normal(): "link/../x" need not be "x".
    std::filesystem::path key;
    for (const auto& part : path) {
        if (part != ".") key /= part;
    }
    const monitor::guard guard{registry_->lock};
    if (const auto known = registry_->ids.find(key); known != registry_->ids.end()) return known->second;
    registry_->files.emplace_back(path);
    return registry_->ids[std::move(key)] = static_cast<file_id>(registry_->files.size() - 1);
}

file_claim shared_files::acquire(file_id file) {
    const auto find = [&]() -> file_entry& {
        const monitor::guard guard{registry_->lock};
        return registry_->entry(file);
    };
    file_claim claim{registry_, find()};
    registry_->start_runners(false);
    return claim;
}

void shared_files::reload(file_id file) {
    {
        const monitor::guard guard{registry_->lock};
        registry_->request_load(registry_->entry(file));
    }
    registry_->start_runners(false);
}

void shared_files::flush() { registry_->start_runners(true); }

std::size_t shared_files::queue_length() const {
    const monitor::guard guard{registry_->lock};
    return registry_->queue_length;
}

file_status shared_files::status(file_id file) const {
    const monitor::guard guard{registry_->lock};
    const file_entry& entry = registry_->entry(file);
    file_status now;
    now.state = entry.owners == 0 ? load_state::unloaded
                : entry.queued    ? load_state::queued
                : entry.loading   ? load_state::loading
                : entry.data      ? load_state::loaded
                                  : load_state::failed;
    now.owners = entry.owners;
    now.version = entry.version;
    now.parsing = entry.watched.status();
    now.error = entry.error;
    return now;
}

task<void> shared_files::wait_all() const {
    return [](std::shared_ptr<file_registry> registry) -> task<void> {
        co_await registry->lock.until([&] { return registry->queue_length + registry->loading_count == 0; });
    }(registry_);
}

} // namespace millrace::detail
