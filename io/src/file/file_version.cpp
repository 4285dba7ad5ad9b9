#include "file/file_version.hpp"

#include <millrace/io/timer.hpp>

namespace millrace::detail {
namespace {

constexpr std::size_t version_sample_bytes = 1024;

// A write sets the time before it sets the size, so for a moment an append looks like an overwrite.
constexpr std::chrono::milliseconds longest_append{100};

std::size_t hash_of_version(std::span<const std::byte> bytes) noexcept {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

} // namespace

void refuse_changed_file(const io_handle& file, std::string_view how) {
    throw io_error{std::make_error_code(std::errc::io_error), file.path,
                   "the file " + std::string{how} +
                       " while it was being read; read it again when its writer has finished"};
}

task<void> read_exactly(io_handle& file, std::uint64_t offset, std::span<std::byte> into) {
    for (std::size_t done = 0; done < into.size();) {
        const std::size_t count =
            co_await io_operation{io_kind::read_at, &file, into.data() + done, into.size() - done, offset + done};
        if (count == 0) refuse_changed_file(file, "shrank");
        done += count;
    }
}

task<std::size_t> file_version::hash_samples(io_handle& file) const {
    std::vector<std::byte> samples(size() <= whole_bytes ? size() : 3 * version_sample_bytes);
    if (size() <= whole_bytes) {
        co_await read_exactly(file, 0, samples);
    } else {
        for (std::size_t sample = 0; sample < 3; ++sample) {
            const auto into = std::span{samples}.subspan(sample * version_sample_bytes, version_sample_bytes);
            co_await read_exactly(file, (size() - version_sample_bytes) * sample / 2, into);
        }
    }
    co_return hash_of_version(samples);
}

task<void> file_version::take_samples(io_handle& file) { hash_ = co_await hash_samples(file); }

void file_version::take_whole(std::span<const std::byte> bytes) noexcept {
    if (!hash_) hash_ = hash_of_version(bytes);
}

task<void> file_version::require(io_handle& file, file_info now) const {
    if (now.device != first_.device || now.inode != first_.inode) refuse_changed_file(file, "was replaced");
    if (now.size == size() && now.modified != first_.modified) {
        co_await sleep_for(longest_append);
        now = co_await current_status(file);
        if (now.size == size()) refuse_changed_file(file, "was overwritten");
    }
    if (now.size < size()) refuse_changed_file(file, "shrank");
    if (!hash_) co_return;
    const std::size_t hash = co_await hash_samples(file);
    if (hash != hash_) refuse_changed_file(file, "was overwritten");
}

task<void> require_one_version(io_handle& file, file_info opened, std::string_view bytes) {
    const file_info now = co_await current_status(file);
    if (now.is_untouched_since(opened)) co_return;
    std::string step(std::min<std::size_t>(bytes.size(), std::size_t{1} << 20U), '\0');
    for (std::size_t at = 0; at < bytes.size(); at += step.size()) {
        step.resize(std::min(step.size(), bytes.size() - at));
        co_await read_exactly(file, at, std::as_writable_bytes(std::span{step}));
        if (step != bytes.substr(at, step.size())) refuse_changed_file(file, "was overwritten");
    }
}

} // namespace millrace::detail
