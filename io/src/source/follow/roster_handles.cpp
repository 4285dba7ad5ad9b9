// This file opens a roster's files, and compares them with their marks.

#include "file/cache.hpp"
#include "native.hpp"
#include "source/follow/roster.hpp"
#include "source/paths.hpp"

namespace millrace::detail {
namespace {

// Well under the 256 descriptors that some systems allow a process.
constexpr std::size_t most_followed_descriptors = 64;

} // namespace

owned_handle roster::open(const std::string& path, std::uint64_t inode) {
    owned_handle handle = make_handle(path_from_utf8(path));
    try {
        native::open_blocking(*handle);
    } catch (const io_error& failure) {
        if (is_missing(failure.code())) return nullptr;
        throw;
    }
    const file_facts facts = native::inspect(*handle);
    if (!facts.regular || facts.info.inode != inode) return nullptr;
    if (!classify(*handle)) handle->regular = true;
    native::prepare_regular_file(*handle, facts.info.size);
    return handle;
}

// A file that is open cannot be lost by being deleted, so the files that were used last stay open.
void roster::keep_open(followed_file& file, owned_handle handle) {
    std::erase_if(open_, [&](const followed_file* each) { return each == &file || !each->handle; });
    if (open_.size() >= most_followed_descriptors) {
        const auto rank = [](const followed_file* each) {
            return std::pair{each->state == file_standing::away, each->last_use};
        };
        (*std::ranges::min_element(open_, {}, rank))->handle.reset();
    }
    open_.push_back(&file);
    file.handle = std::move(handle);
    file.last_use = ++uses_;
    if (options_.once || file.mark.is_ignored) return;
    file.watch = watch_.add_file(*file.handle);
    if (file.watch >= 0) watched_[file.watch] = &file;
}

/// Compares an open file with its mark, and if they fit, brings the mark up to date.
bool roster::check(followed_file& file) {
    const file_facts now = native::inspect(*file.handle);
    file.is_deleted = now.is_deleted;
    file.was_watched = file.watch >= 0;
    if (now.info == file.checked) return true;
    const text_probe probe{*file.handle, file.hole_bytes};
    const std::uint64_t size = now.info.size - std::min(now.info.size, probe.hole_bytes());
    // A finished file of the same size need not be inflated again, and a copy may end before the mark.
    const bool is_finished =
        file.mark.at.is_end && size == file.mark.size && (probe.is_compressed() || size < file.mark.at.offset);
    if (is_finished ? !file.mark.head.starts(probe.head()) : probe.compare(file.mark) != text_probe::fit::whole)
        return false;

    const bool is_first = !file.checked.exists();
    file.checked = now.info;
    file.hole_bytes = probe.hole_bytes();
    file.is_compressed = probe.is_compressed();
    file.mark.device = now.info.device;
    file.mark.head = byte_sample::of(probe.head());
    if (is_first)
        file.offered = file.mark.at.is_end && size == file.mark.size ? size
                       : file.is_compressed                          ? 0
                                                                     : file.bytes_read();
    if (is_first && options_.once) file.most_bytes = size;
    if (std::exchange(file.mark.size, size) != size) file.mark.at.is_end = false; // It was written to after its end.
    file.offered = std::min(file.offered, size);
    return true;
}

bool roster::refresh(followed_file& file) {
    if (!file.handle) {
        if (owned_handle opened = open(file.mark.path, file.mark.inode)) keep_open(file, std::move(opened));
    }
    file.last_use = ++uses_;
    if (!file.handle || !check(file)) {
        needs_survey_ = true;
        return false;
    }
    file.may_have_grown = false;
    return true;
}

} // namespace millrace::detail
