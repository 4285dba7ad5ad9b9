#include "codec/zip_directory.hpp"

#ifdef MILLRACE_HAS_ZIP

#include "codec/zip_end.hpp"
#include "codec/zip_records.hpp"
#include "source/paths.hpp"

#include <millrace/runtime/run_blocking.hpp>

#include <cerrno>

#include <zip.h>

namespace millrace::detail {
namespace {

/// Lets libzip read a tail that has been fetched beforehand, so that no thread ever waits for a task.
class zip_lister {
public:
    zip_lister(const zip_tail& tail, std::string_view path) noexcept
        : tail_{tail}, path_{path}, size_{tail.offset + tail.bytes.size()} {}

    std::vector<zip_entry> entries() {
        zip_error_t failure;
        zip_error_init(&failure);
        zip_source_t* const source = zip_source_function_create(answer, this, &failure);
        const std::unique_ptr<zip_t, void (*)(zip_t*)> archive{
            source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &failure) : nullptr, zip_discard};
        if (archive) return entries_of(archive.get());
        zip_source_free(source);
        refuse(zip_error_code_zip(&failure));
    }

private:
    std::vector<zip_entry> entries_of(zip_t* archive) const {
        const std::vector<std::uint64_t> offsets =
            zip_header_offsets(std::string_view{tail_.bytes}.substr(tail_.list_at.value_or(tail_.bytes.size())));
        if (offsets.size() != static_cast<std::uint64_t>(zip_get_num_entries(archive, 0))) refuse(ZIP_ER_INCONS);
        std::vector<zip_entry> all;
        for (std::size_t index = 0; index < offsets.size(); ++index) {
            zip_stat_t facts;
            if (zip_stat_index(archive, index, 0, &facts) != 0) refuse(zip_error_code_zip(zip_get_error(archive)));
            all.push_back({facts.name, index, offsets[index], facts.comp_size, facts.size, facts.crc, facts.comp_method,
                           facts.encryption_method != ZIP_EM_NONE});
        }
        return all;
    }

    static zip_int64_t answer(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) noexcept {
        return static_cast<zip_lister*>(self)->answer(data, length, command);
    }

    zip_int64_t answer(void* data, zip_uint64_t length, zip_source_cmd_t command) noexcept {
        switch (command) {
        case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
        case ZIP_SOURCE_ERROR: return zip_error_to_data(&source_failure_, data, length);
        case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(offset_);
        case ZIP_SOURCE_STAT:
            static_cast<zip_stat_t*>(data)->size = size_;
            static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
            return sizeof(zip_stat_t);
        case ZIP_SOURCE_SEEK: {
            const zip_int64_t target = zip_source_seek_compute_offset(offset_, size_, data, length, &source_failure_);
            if (target >= 0) offset_ = static_cast<std::uint64_t>(target);
            return target >= 0 ? 0 : -1;
        }
        case ZIP_SOURCE_READ: return read(static_cast<char*>(data), length);
        default: return 0;
        }
    }

    // Only an end record that is damaged, or that a comment holds, leads libzip before the tail.
    zip_int64_t read(char* into, std::size_t length) noexcept {
        if (offset_ < tail_.offset) {
            zip_error_set(&source_failure_, ZIP_ER_READ, EIO);
            return -1;
        }
        const std::size_t count = tail_.bytes.copy(into, length, offset_ - tail_.offset);
        offset_ += count;
        return static_cast<zip_int64_t>(count);
    }

    [[noreturn]] void refuse(int code) const {
        switch (code) {
        case ZIP_ER_MEMORY: throw std::bad_alloc{};
        case ZIP_ER_MULTIDISK: refuse_content(path_, "the zip archive is split over several files; join them first");
        case ZIP_ER_INCONS:
        case ZIP_ER_INVAL:
            refuse_content(path_, "the zip archive is truncated or corrupt: its list of files does not fit it");
        default: refuse_content(path_, "the zip archive is truncated or corrupt: no list of files is at its end");
        }
    }

    const zip_tail& tail_;
    std::string_view path_;
    std::uint64_t size_;
    std::uint64_t offset_ = 0;
    zip_error_t source_failure_{};
};

} // namespace

task<std::vector<zip_entry>> read_zip_directory(input& archive) {
    const zip_tail tail = co_await read_zip_tail(archive);
    const auto list = [&] { return zip_lister{tail, archive.path}.entries(); };
    co_return co_await run_blocking(list); // A long list would hold a worker for too long.
}

} // namespace millrace::detail

#endif
