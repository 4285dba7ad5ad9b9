#include "file/file_version.hpp"
#include "native.hpp"
#include "source/states.hpp"

namespace millrace::detail {
namespace {

/// A pipe, a device, or a file that reports a false size. The input ends when a read gives nothing.
class unsized_file_input final : public input {
public:
    unsized_file_input(owned_handle handle, std::string_view label) : handle_{std::move(handle)} {
        call(label);
        repeatable = handle_->regular;
        live = !handle_->regular;
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        if (live) co_return co_await read_next(*handle_, into);
        co_return co_await io_operation{io_kind::read_at, handle_.get(), into.data(), into.size(), offset};
    }

private:
    owned_handle handle_;
};

/// One version of a regular file, which is checked after every read.
class file_input final : public input {
public:
    file_input(owned_handle handle, std::shared_ptr<file_version> version, std::string_view label)
        : handle_{std::move(handle)}, version_{std::move(version)} {
        call(label);
        repeatable = true;
        size = stored_size = version_->size();
        device = version_->info().device;
        inode = version_->info().inode;
        if (size > std::uint64_t{1} << 20U) native::expect_sequential_reads(*handle_);
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        co_await read_exactly(*handle_, offset, into);
        if (into.size() == size && size <= file_version::whole_bytes) version_->take_whole(into);
        const file_info now = co_await current_status(*handle_);
        if (version_->is_untouched(now)) co_return into.size();
        co_await version_->require(*handle_, now);
        // A file that is being appended to is read as it was when opened, unless that cuts a line.
        if (now.size > size && offset + into.size() == size && !into.empty() && into.back() != std::byte{'\n'})
            refuse_changed_file(*handle_, "grew");
        co_return into.size();
    }

private:
    owned_handle handle_;
    std::shared_ptr<file_version> version_;
};

} // namespace

task<std::unique_ptr<input>> file_state::open(inflate_limits /*limits*/) {
    file_facts facts;
    owned_handle handle;
    if (handle_) {
        handle = share_handle(*handle_);
        facts.info = co_await current_status(*handle);
    } else {
        handle = co_await open_handle(path_from_utf8(name), file_options{}, facts);
    }
    std::shared_ptr<file_version> version = version_;
    if (version) {
        if (!version->is_untouched(facts.info)) co_await version->require(*handle, facts.info);
    } else if (!handle->regular || handle->size_may_lie) {
        co_return std::make_unique<unsized_file_input>(std::move(handle), name);
    } else {
        version = std::make_shared<file_version>(facts.info);
        if (version->size() > file_version::whole_bytes) co_await version->take_samples(*handle);
        if (pin_ != pin::none) version_ = version;
        if (pin_ == pin::descriptor) handle_ = share_handle(*handle);
    }
    co_return std::make_unique<file_input>(std::move(handle), std::move(version), name);
}

source pinned_source(source from, pin how) {
    const file_state* const file = source_access::as<file_state>(from);
    if (file == nullptr || file->is_pinned()) return from;
    source pinned = source_access::make<file_state>(file->name, how);
    source_access::state(pinned).found_from = file->found_from;
    return pinned;
}

} // namespace millrace::detail

millrace::source::source(std::filesystem::path path)
    : state_{std::make_shared<detail::file_state>(detail::utf8_of(path))} {}
