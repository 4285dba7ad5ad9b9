#include "codec/zip_directory.hpp"

#ifdef MILLRACE_HAS_ZIP

#include "codec/blocking_reader.hpp"
#include "codec/zip_end.hpp"
#include "source/paths.hpp"

#include <millrace/runtime/async_mutex.hpp>

#include <algorithm>

#include <zip.h>

namespace millrace::detail {

/// libzip blocks while it reads, and is not thread-safe. So its calls take turns on the blocking pool.
class zip_directory::library {
public:
    library(std::uint64_t archive_bytes, std::string path) : size_{archive_bytes}, path_{std::move(path)} {}

    template <std::invocable Calls>
    task<void> call(input& archive, Calls& calls) {
        if (archive.size != size_) refuse_content(path_, "the zip archive changed while it was being read");
        const async_mutex::guard turn = co_await turns_.lock();
        blocking_reader reader{archive};
        reader_ = &reader;
        co_await reader.run(calls);
    }

    // Within call():

    void open() {
        zip_error_t failure;
        zip_error_init(&failure);
        zip_source_t* const source = zip_source_function_create(answer, this, &failure);
        if (source != nullptr) archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &failure));
        if (archive_) return list_entries();
        zip_source_free(source);
        refuse(zip_error_code_zip(&failure));
    }

    // Closing a file changes the archive's state too, so those whose inputs have gone are closed here.
    std::shared_ptr<zip_file_t> open_packed(std::uint64_t index) {
        std::erase_if(files_, [](const auto& each) { return each.use_count() == 1; });
        zip_file_t* const file = zip_fopen_index(archive_.get(), index, ZIP_FL_COMPRESSED);
        if (file == nullptr) refuse_last();
        return files_.emplace_back(std::shared_ptr<zip_file_t>{file, zip_fclose});
    }

    std::vector<zip_entry> entries;

private:
    void list_entries() {
        const auto count = static_cast<std::uint64_t>(zip_get_num_entries(archive_.get(), 0));
        for (std::uint64_t index = 0; index < count; ++index) {
            zip_stat_t facts;
            if (zip_stat_index(archive_.get(), index, 0, &facts) != 0) refuse_last();
            entries.push_back({facts.name, index, facts.comp_size, facts.size, facts.crc, facts.comp_method,
                               facts.encryption_method != ZIP_EM_NONE});
        }
    }

    static zip_int64_t answer(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) noexcept {
        return static_cast<library*>(self)->answer(data, length, command);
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
        case ZIP_SOURCE_READ:
            length = std::min(length, size_ - offset_);
            if (!reader_->read(offset_, {static_cast<std::byte*>(data), length})) {
                zip_error_set(&source_failure_, ZIP_ER_READ, EIO);
                return -1;
            }
            offset_ += length;
            return static_cast<zip_int64_t>(length);
        default: return 0;
        }
    }

    [[noreturn]] void refuse_last() const { refuse(zip_error_code_zip(zip_get_error(archive_.get()))); }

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

    std::uint64_t size_;
    std::string path_;
    async_mutex turns_;
    blocking_reader* reader_ = nullptr;
    std::uint64_t offset_ = 0;
    zip_error_t source_failure_{};
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
    std::vector<std::shared_ptr<zip_file_t>> files_;
};

class zip_directory::packed_input final : public input {
public:
    packed_input(std::shared_ptr<library> zip, std::unique_ptr<input> archive, const zip_entry& entry,
                 std::string_view label)
        : library_{std::move(zip)}, archive_{std::move(archive)}, index_{entry.index} {
        call(label);
        stored_size = entry.packed_bytes;
        repeatable = true;
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        if (offset == stored_size) co_return 0;
        zip_int64_t count = 0;
        const auto read_packed = [&] {
            if (!file_) file_ = library_->open_packed(index_);
            count = zip_fread(file_.get(), into.data(), std::min<std::uint64_t>(into.size(), *stored_size - offset));
            if (count <= 0) refuse_content(path, "the zip stream is truncated or corrupt: a member cannot be read");
        };
        co_await library_->call(*archive_, read_packed);
        co_return static_cast<std::size_t>(count);
    }
    void abandon() noexcept override { archive_->abandon(); }
    task<void> close() override { return archive_->close(); }

private:
    std::shared_ptr<library> library_;
    std::unique_ptr<input> archive_;
    std::uint64_t index_;
    std::shared_ptr<zip_file_t> file_;
};

task<zip_directory> zip_directory::read(input& archive) {
    const auto opened = std::make_shared<library>(*archive.size, archive.path);
    co_await refuse_joined_archives(archive);
    const auto open = [&] { opened->open(); };
    co_await opened->call(archive, open);
    co_return zip_directory{opened};
}

std::vector<zip_entry> zip_directory::entries() const { return library_->entries; }

std::unique_ptr<input> zip_directory::packed_bytes(std::unique_ptr<input> archive, const zip_entry& entry,
                                                   std::string_view label) const {
    return std::make_unique<packed_input>(library_, std::move(archive), entry, label);
}

} // namespace millrace::detail

#endif
