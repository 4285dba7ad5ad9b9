#include "codec/zip_directory.hpp"

#ifdef MILLRACE_HAS_ZIP

#include "codec/codec.hpp"
#include "source/paths.hpp"

#include <millrace/runtime/run_blocking.hpp>

#include <algorithm>
#include <array>
#include <mutex>

#include <zip.h>

namespace millrace::detail {
namespace {

/// The parts of an archive that have been fetched for one question to libzip.
///
/// libzip reads through a callback that cannot wait. So it gets zeros for what is not here, its answer
/// is dropped, and it is asked again once that part has been fetched. The parts grow, so that takes few rounds.
class zip_excerpts {
public:
    explicit zip_excerpts(std::size_t first_bytes) noexcept : next_bytes_{first_bytes} {}

    void copy(std::uint64_t offset, std::span<std::byte> into) noexcept {
        while (!into.empty()) {
            const auto holds = [&](const excerpt& each) { return offset - each.offset < each.bytes.size(); };
            const auto found = std::ranges::find_if(parts_, holds);
            if (found == parts_.end()) break;
            const auto held = std::span{found->bytes}.subspan(offset - found->offset);
            const std::size_t count = std::min(held.size(), into.size());
            std::ranges::copy(held.first(count), into.begin());
            offset += count;
            into = into.subspan(count);
        }
        if (!into.empty() && !missed_) missed_ = offset;
        std::ranges::fill(into, std::byte{0});
    }

    [[nodiscard]] bool was_enough() const noexcept { return !missed_; }

    task<void> fetch_missed(input& archive) {
        const std::uint64_t offset = *std::exchange(missed_, std::nullopt);
        parts_.push_back(
            {offset, std::vector<std::byte>(std::min<std::uint64_t>(next_bytes_, *archive.size - offset))});
        next_bytes_ *= 4;
        co_await archive.read(offset, parts_.back().bytes);
    }

private:
    struct excerpt {
        std::uint64_t offset;
        std::vector<std::byte> bytes;
    };

    std::vector<excerpt> parts_;
    std::optional<std::uint64_t> missed_;
    std::size_t next_bytes_;
};

/// Of archives that were joined end to end, libzip reads one. The last end record then does not follow its list.
task<void> refuse_joined_archives(input& archive) {
    constexpr std::size_t locator_bytes = 20; // With ZIP64 it comes before the end record, and points to another.
    constexpr std::size_t end_bytes = 22;
    std::array<std::byte, locator_bytes + end_bytes> tail{};
    if (*archive.size < tail.size()) co_return;
    co_await archive.read(*archive.size - tail.size(), tail);
    const auto number = [&](std::size_t at) { return little_endian(std::span{tail}.subspan(at, 4)); };
    if (number(locator_bytes) != 0x06054B50 || number(0) == 0x07064B50) co_return;
    if (number(locator_bytes + 12) + number(locator_bytes + 16) < *archive.size - end_bytes)
        refuse_content(archive.path,
                       "the zip archive is corrupt, or several have been joined; read them as separate files");
}

} // namespace

class zip_directory::library {
public:
    library(std::uint64_t archive_bytes, std::string path) : size{archive_bytes}, path_{std::move(path)} {}

    /// False if `bytes` were not enough.
    bool open(zip_excerpts& bytes) {
        bytes_ = &bytes;
        archive_.reset();
        zip_error_t failure;
        zip_error_init(&failure);
        zip_source_t* const source = zip_source_function_create(answer, this, &failure);
        if (source != nullptr) archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &failure));
        if (!archive_) zip_source_free(source);
        if (bytes.was_enough() && !archive_) refuse(zip_error_code_zip(&failure));
        return bytes.was_enough();
    }

    [[nodiscard]] zip_entry entry(std::uint64_t index) const {
        zip_stat_t facts;
        if (zip_stat_index(archive_.get(), index, 0, &facts) != 0) refuse_last();
        return {facts.name,
                index,
                facts.comp_size,
                facts.size,
                facts.crc,
                facts.comp_method,
                facts.encryption_method != ZIP_EM_NONE};
    }

    [[nodiscard]] std::uint64_t entry_count() const noexcept { return zip_get_num_entries(archive_.get(), 0); }

    /// libzip does not tell an entry's offset, but that is where it reads the first packed byte.
    std::optional<std::uint64_t> locate(std::uint64_t index, zip_excerpts& bytes) {
        const std::lock_guard lock{mutex_};
        bytes_ = &bytes;
        const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> packed{
            zip_fopen_index(archive_.get(), index, ZIP_FL_COMPRESSED), zip_fclose};
        std::byte first{};
        const bool found = packed && zip_fread(packed.get(), &first, 1) == 1;
        if (!bytes.was_enough()) return std::nullopt;
        if (!packed) refuse_last();
        if (!found) refuse(ZIP_ER_INCONS);
        return last_read_;
    }

    const std::uint64_t size;

private:
    static zip_int64_t answer(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) noexcept {
        return static_cast<library*>(self)->answer(data, length, command);
    }

    zip_int64_t answer(void* data, zip_uint64_t length, zip_source_cmd_t command) noexcept {
        switch (command) {
        case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
        case ZIP_SOURCE_ERROR: return zip_error_to_data(&seek_failure_, data, length);
        case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(position_);
        case ZIP_SOURCE_STAT:
            static_cast<zip_stat_t*>(data)->size = size;
            static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
            return sizeof(zip_stat_t);
        case ZIP_SOURCE_SEEK: {
            const zip_int64_t target = zip_source_seek_compute_offset(position_, size, data, length, &seek_failure_);
            if (target >= 0) position_ = static_cast<std::uint64_t>(target);
            return target >= 0 ? 0 : -1;
        }
        case ZIP_SOURCE_READ:
            length = std::min(length, size - position_);
            bytes_->copy(position_, {static_cast<std::byte*>(data), length});
            last_read_ = std::exchange(position_, position_ + length);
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

    std::string path_;
    std::mutex mutex_;
    zip_excerpts* bytes_ = nullptr;
    std::uint64_t position_ = 0;
    std::uint64_t last_read_ = 0;
    zip_error_t seek_failure_{};
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
};

zip_directory::zip_directory(std::uint64_t archive_bytes, std::string path)
    : library_{std::make_unique<library>(archive_bytes, std::move(path))} {}

zip_directory::~zip_directory() = default;

task<std::shared_ptr<zip_directory>> zip_directory::read(input& archive) {
    auto directory = std::make_shared<zip_directory>(*archive.size, archive.path);
    zip_excerpts bytes{std::size_t{256} << 10U};
    const auto open = [&] { return directory->library_->open(bytes); };
    // A long list would hold a worker for too long.
    while (!co_await run_blocking(open)) co_await bytes.fetch_missed(archive);
    co_await refuse_joined_archives(archive);
    co_return directory;
}

std::vector<zip_entry> zip_directory::entries() const {
    std::vector<zip_entry> all;
    all.reserve(library_->entry_count());
    for (std::uint64_t index = 0; index < library_->entry_count(); ++index) all.push_back(library_->entry(index));
    return all;
}

task<std::uint64_t> zip_directory::locate(input& archive, std::uint64_t index) {
    if (archive.size != library_->size) refuse_content(archive.path, "the zip archive changed while it was being read");
    zip_excerpts bytes{1024};
    for (;;) {
        if (const auto offset = library_->locate(index, bytes)) co_return *offset;
        co_await bytes.fetch_missed(archive);
    }
}

} // namespace millrace::detail

#endif
