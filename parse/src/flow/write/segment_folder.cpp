#include "flow/write/segment_folder.hpp"

#include "text/messages.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/io/detail/compressor.hpp>
#include <millrace/io/sink.hpp>
#include <millrace/runtime/run_blocking.hpp>

#include <fstream>

namespace millrace::detail {
namespace {

constexpr const char* state_file_name = ".millrace-state";
constexpr const char* lock_file_name = ".millrace-lock";
constexpr const char* usual_rejects_name = ".rejects.jsonl";
constexpr file_options to_update{file_access::update};

std::string text_of_path(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

void throw_if_failed(std::error_code failure, const std::filesystem::path& path, std::string_view action) {
    if (failure) throw io_error{failure, path, concat("cannot ", action, ": ", failure.message())};
}

/// Returns nothing if there is no such file.
std::optional<std::uint64_t> size_if_present(const std::filesystem::path& path) {
    std::error_code failure;
    const std::uint64_t size = std::filesystem::file_size(path, failure);
    if (failure == std::errc::no_such_file_or_directory) return std::nullopt;
    throw_if_failed(failure, path, "inspect");
    return size;
}

void shorten_file(const std::filesystem::path& path, std::uint64_t bytes) {
    std::error_code failure;
    if (size_if_present(path) > bytes) std::filesystem::resize_file(path, bytes, failure);
    throw_if_failed(failure, path, "truncate");
}

} // namespace

std::filesystem::path segment_folder::hidden_path(const hidden_segment& segment) const {
    return folder_ / ('.' + segment.name);
}

std::filesystem::path segment_folder::rejects_path() const {
    return folder_ / std::u8string{state_.rejects_path.begin(), state_.rejects_path.end()};
}

void segment_folder::refuse(std::string_view why) const {
    throw io_error{std::make_error_code(std::errc::bad_message), folder_ / state_file_name,
                   concat(why, "; restore the folder from a copy, or write to a new one")};
}

task<void> segment_folder::sync_names(std::filesystem::path folder) const {
    if (sync_) co_await sync_folder_names(std::move(folder));
}

void segment_folder::take_lock() {
    std::error_code failure;
    std::filesystem::create_directories(folder_, failure);
    // The process may change its working directory.
    if (!failure) folder_ = std::filesystem::absolute(folder_, failure);
    throw_if_failed(failure, folder_, "create the folder");
    const std::filesystem::path path = folder_ / lock_file_name;
    if (!std::ofstream{path, std::ios::app}) throw_if_failed({errno, std::generic_category()}, path, "create");
    std::optional<file_lock> taken = file_lock::try_to_take(path, path);
    if (!taken) {
        throw io_error{std::make_error_code(std::errc::device_or_resource_busy), folder_,
                       "another writer holds this folder; stop that one, or write to another folder"};
    }
    lock_.emplace(std::move(*taken));
}

task<void> segment_folder::open(std::filesystem::path rejects) {
    co_await run_blocking([this] { take_lock(); });
    co_await recover();
    const bool is_new = state_.next_number == 1;
    state_.rejects_path = rejects.empty() ? usual_rejects_name : text_of_path(std::filesystem::absolute(rejects));
    const file_info old_rejects = co_await file::status(rejects_path());
    if (old_rejects.exists() && old_rejects.type != std::filesystem::file_type::regular)
        throw usage_error{concat(printable_path(rejects), ": rejects are committed, so they need a regular file")};
    state_.rejects_bytes = old_rejects.size;
    if (!rejects.empty()) co_await open_rejects();
    co_await commit(state_.reached);
    if (is_new) co_await sync_names(folder_ / "..");
}

task<void> segment_folder::close() {
    if (!lock_) co_return;
    co_await recover();
    state_.rejects_path.clear();
    co_await commit(state_.reached);
    lock_.reset();
}

// A commit must follow. Each step may be cut short by another crash, and is then done again.
task<void> segment_folder::recover() {
    segment_.reset();
    rejects_.reset();
    has_unsynced_rows_ = has_unsynced_rejects_ = false;
    co_await load_state();
    const std::vector<std::filesystem::path> entries = co_await file::list(folder_);
    co_await run_blocking([&] {
        check_files(entries);
        drop_uncommitted(entries);
    });
    if (!state_.segments.empty() && !state_.segments.back().is_finished) {
        segment_ = co_await file::open(hidden_path(state_.segments.back()), to_update);
        co_await finish_segment();
    }
}

task<void> segment_folder::load_state() {
    const std::filesystem::path path = folder_ / state_file_name;
    const file_info stored = co_await file::status(path);
    state_ = segment_state{};
    if (!stored.exists()) co_return;
    const std::string text = co_await read_file(path);
    try {
        state_ = segment_state::from_string(text);
    } catch (const usage_error& damage) {
        refuse(damage.what());
    }
}

void segment_folder::check_files(std::span<const std::filesystem::path> entries) const {
    const bool has_state = std::ranges::count(entries, folder_ / state_file_name) != 0;
    for (const std::filesystem::path& each : entries) {
        const std::string name = text_of_path(each.filename());
        const bool is_hidden = name.starts_with('.');
        const std::optional<std::uint64_t> number = segment_number(std::string_view{name}.substr(is_hidden ? 1 : 0));
        if (number >= state_.next_number && !(is_hidden && has_state))
            refuse(
                concat("the state is ", has_state ? "older than " : "missing, but the folder has ", printable(name)));
    }
    for (const hidden_segment& each : state_.segments) {
        const std::optional<std::uint64_t> size = size_if_present(hidden_path(each));
        if (size ? *size < each.bytes : !each.is_finished)
            refuse(concat("the state counts ", each.bytes, " bytes of .", each.name, ", which has ", size.value_or(0)));
    }
}

void segment_folder::drop_uncommitted(std::span<const std::filesystem::path> entries) const {
    for (const hidden_segment& each : state_.segments) shorten_file(hidden_path(each), each.bytes);
    if (!state_.rejects_path.empty()) shorten_file(rejects_path(), state_.rejects_bytes);
    for (const std::filesystem::path& each : entries) {
        const std::string name = text_of_path(each.filename());
        const bool is_uncommitted = name.starts_with('.') && segment_number(name.substr(1)) >= state_.next_number;
        const bool is_half_written_state = name.starts_with(".millrace-") && name.ends_with(".tmp");
        std::error_code failure;
        if (is_uncommitted || is_half_written_state) std::filesystem::remove(each, failure);
        throw_if_failed(failure, each, "remove");
    }
}

task<void> segment_folder::start_segment(std::string_view extension) {
    co_await finish_segment();
    state_.segments.push_back({segment_name(state_.next_number++, extension)});
    constexpr file_options to_write{file_access::write};
    segment_ = co_await file::open(hidden_path(state_.segments.back()), to_write);
    co_await sync_names(folder_);
}

task<void> segment_folder::add(std::string_view bytes) {
    std::uint64_t& size = state_.segments.back().bytes;
    has_unsynced_rows_ = true;
    co_await segment_->write_at(size, std::as_bytes(std::span{bytes}));
    size += bytes.size();
}

task<void> segment_folder::finish_segment() {
    if (!segment_) co_return;
    if (const compression packing = compression_of(state_.segments.back().name); packing != compression::none) {
        const compressor packer{packing, std::nullopt};
        co_await add(packer.ending());
    }
    if (sync_) co_await segment_->sync();
    has_unsynced_rows_ = false;
    segment_.reset();
    state_.segments.back().is_finished = true;
}

task<void> segment_folder::open_rejects() {
    rejects_ = co_await file::open(rejects_path(), to_update);
    co_await sync_names(rejects_path().parent_path());
}

task<void> segment_folder::add_rejects(std::string_view lines) {
    if (!rejects_) co_await open_rejects();
    has_unsynced_rejects_ = true;
    co_await rejects_->write_at(state_.rejects_bytes, std::as_bytes(std::span{lines}));
    state_.rejects_bytes += lines.size();
}

task<void> segment_folder::commit(position reached) {
    if (std::exchange(has_unsynced_rows_, false) && sync_) co_await segment_->sync(); // K1
    if (std::exchange(has_unsynced_rejects_, false) && sync_) co_await rejects_->sync();
    state_.reached = std::move(reached);
    const std::string text = state_.to_string();
    const output_options replacing{.sync = sync_};
    const sink stored{folder_ / state_file_name};
    const std::unique_ptr<output> opened = co_await open_output(stored, replacing);
    co_await opened->write(text);
    co_await opened->commit();

    const std::size_t finished = state_.segments.size() - (segment_ ? 1 : 0);
    if (finished == 0) co_return;
    for (const hidden_segment& each : std::span{state_.segments}.first(finished)) {
        MILLRACE_ASSERT(each.is_finished, "K2");
        const file_info hidden = co_await file::status(hidden_path(each));
        if (hidden.exists()) co_await file::rename(hidden_path(each), folder_ / each.name);
    }
    co_await sync_names(folder_);
    std::erase_if(state_.segments, [](const hidden_segment& each) { return each.is_finished; });
}

} // namespace millrace::detail
