#include "source/zip_source.hpp"

#include "codec/inflate.hpp"

#ifdef MILLRACE_HAS_ZIP

#include "codec/peeked_input.hpp"
#include "codec/zip_directory.hpp"
#include "codec/zip_records.hpp"
#include "source/archive_paths.hpp"
#include "source/states.hpp"

#include <millrace/detail/natural_order.hpp>

#include <limits>

#include <isa-l/crc.h>

namespace millrace::detail {
namespace {

/// The packed bytes of one entry.
class zip_slice_input final : public input {
public:
    zip_slice_input(std::unique_ptr<input> archive, std::uint64_t begin, std::uint64_t length, std::string_view label)
        : archive_{std::move(archive)}, begin_{begin} {
        call(label);
        size = stored_size = length;
        repeatable = true;
        archive_->stop_at(begin + length);
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        return archive_->read(begin_ + offset, into);
    }
    void abandon() noexcept override { archive_->abandon(); }
    task<void> close() override { return archive_->close(); }

private:
    std::unique_ptr<input> archive_;
    std::uint64_t begin_;
};

/// Checks the text of an entry against the length and the checksum that the archive's list gives.
class zip_checked_input final : public input {
public:
    zip_checked_input(std::unique_ptr<input> text, const zip_entry& entry)
        : text_{std::move(text)}, length_{entry.inflated_bytes}, expected_{entry.checksum} {
        describe_as(*text_);
        compressed = true;
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        const std::size_t count = co_await read_on(*text_, offset, into);
        checksum_ = crc32_gzip_refl(checksum_, reinterpret_cast<const unsigned char*>(into.data()), count);
        if (count == 0 ? offset != length_ : offset + count > length_)
            refuse_content(path, "the zip stream is corrupt: its length does not match");
        if (count == 0 && checksum_ != expected_)
            refuse_content(path, "the zip stream is corrupt: its checksum does not match");
        co_return count;
    }
    void abandon() noexcept override { text_->abandon(); }
    task<void> close() override { return text_->close(); }
    [[nodiscard]] std::uint64_t stored_position(std::uint64_t delivered) const noexcept override {
        return text_->stored_position(delivered);
    }

private:
    std::unique_ptr<input> text_;
    std::uint64_t length_;
    std::uint32_t expected_;
    std::uint32_t checksum_ = 0;
};

const codec_format zip_deflate_format{
    .kind = compression::none,
    .name = "zip",
    .make_codec = [](inflate_limits) { return make_deflate_codec(); },
};

/// Null for an entry that is stored as it is. The numbers are those of APPNOTE.TXT, section 4.4.5.
const codec_format* zip_method_of(const zip_entry& entry, std::string_view path) {
    if (entry.encrypted) refuse_content(path, "this file of the zip archive is encrypted; unpack it first");
    if (entry.packed_bytes == 0) return nullptr;
    switch (entry.method) {
    case 0: return nullptr;
    case 8: return &zip_deflate_format;
    case 12: return &bzip2_format;
    case 93: return &zstd_format;
    case 95: return &xz_format;
    default:
        const std::string method = entry.method == 9    ? "Deflate64"
                                   : entry.method == 14 ? "LZMA"
                                                        : "method " + std::to_string(entry.method);
        refuse_content(path, "this file of the zip archive is packed with " + method + "; unpack it first");
    }
}

/// Each member opens the archive for itself, so that a member which waits for its turn holds no descriptor.
class zip_member_state final : public source_state {
public:
    zip_member_state(source archive, zip_entry entry, std::size_t members)
        : archive_{std::move(archive)}, entry_{std::move(entry)}, members_{members} {
        name = source_name(archive_) + '/' + std::exchange(entry_.name, {});
        found_from = std::min(source_access::state(archive_).found_from, source_name(archive_).size());
    }

    task<std::unique_ptr<input>> open(inflate_limits limits) override {
        const codec_format* const method = zip_method_of(entry_, name);
        auto archive = co_await source_access::state(archive_).open(limits);
        const std::uint64_t begin =
            co_await close_on_failure(*archive, find_packed_bytes(*archive, entry_.header_offset, entry_.packed_bytes));
        std::unique_ptr<input> text =
            std::make_unique<zip_slice_input>(std::move(archive), begin, entry_.packed_bytes, name);
        // The lengths in the list have been checked against the limit, and the text is checked against its length.
        limits.inflated_bytes = std::numeric_limits<std::uint64_t>::max();
        if (method != nullptr) text = inflated(std::move(text), *method, limits);
        text->archive_members = members_;
        co_return std::make_unique<zip_checked_input>(std::move(text), entry_);
    }

private:
    source archive_;
    zip_entry entry_;
    std::size_t members_;
};

void refuse_zipped_document(const std::vector<zip_entry>& entries, std::string_view path) {
    const auto has = [&](std::string_view name) { return std::ranges::count(entries, name, &zip_entry::name) != 0; };
    const char* const kind = has("xl/workbook.xml") || has("xl/workbook.bin") ? "an Excel workbook"
                             : has("[Content_Types].xml")                     ? "an Office document"
                             : has("mimetype") && has("content.xml")          ? "an OpenDocument workbook or document"
                             : has("Index/Document.iwa")                      ? "a Numbers workbook"
                                                                              : nullptr;
    if (kind != nullptr)
        refuse_content(path, std::string{"the input is "} + kind + ", not text; export it as CSV first");
}

} // namespace

task<std::vector<source>> zip_members(source archive, input& bytes, std::string_view wanted, inflate_limits limits) {
    std::vector<zip_entry> entries = co_await read_zip_directory(bytes);
    refuse_zipped_document(entries, bytes.path);
    std::erase_if(entries, [&](const zip_entry& each) { return !is_wanted_entry(each.name, wanted); });
    if (entries.empty() && wanted.empty()) refuse_content(bytes.path, "the zip archive has no files to read");
    std::ranges::sort(entries, [](const zip_entry& a, const zip_entry& b) {
        return a.name == b.name ? a.index < b.index : naturally_before(a.name, b.name);
    });

    // Entries may be many, and may share their packed bytes, so a limit on each alone would bound nothing.
    std::uint64_t allowed = most_inflated_bytes(limits, *bytes.size, 1);
    std::uint64_t unclaimed = *bytes.size;
    std::vector<source> members;
    for (zip_entry& each : entries) {
        if (each.inflated_bytes > allowed) refuse_inflated_size(bytes.path, limits);
        if (each.packed_bytes > unclaimed)
            refuse_content(bytes.path, "the zip archive is truncated or corrupt: its files do not fit in it");
        allowed -= each.inflated_bytes;
        unclaimed -= each.packed_bytes;
        members.push_back(source_access::make<zip_member_state>(archive, std::move(each), entries.size()));
    }
    co_return members;
}

} // namespace millrace::detail

#else

namespace millrace::detail {

task<std::vector<source>> zip_members(source /*archive*/, input& bytes, std::string_view /*wanted*/,
                                      inflate_limits /*limits*/) {
    refuse_unsupported(bytes.path, "zip");
}

} // namespace millrace::detail

#endif
